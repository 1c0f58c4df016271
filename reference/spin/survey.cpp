#include <numeric>

#include "reference/spin/members.hpp"
#include "reference/spin/pack_sampler.hpp"
#include "reference/spin/serial.hpp"

namespace reprise::reference {
namespace {

using namespace spin;
using std::int64_t;
using Reals = Pack<double>;

constexpr int width = PackSampler::width;
constexpr int block_intervals = PackSampler::most_packs * width;
constexpr int64_t survey_part_steps = 1 << 16;  // A thread takes about so many at a time.

void add(FieldSurvey& sum, const FieldSurvey& later) {
  sum = {sum.strides + later.strides, sum.action + later.action, sum.cubes + later.cubes,
         sum.fault ? sum.fault : later.fault};
}

void note_faults(const PackSampler& field, int pack, std::optional<FieldSurvey::Fault>& earliest) {
  for (int lane = 0; lane < width; ++lane) {
    const double time = field.times()[pack][lane];
    for (int i = 0; i < coefficients; ++i) {
      const double value = field.coefficient(i)[pack][lane];
      if (!std::isfinite(value * value) && (!earliest || time < earliest->time))
        earliest = {i, time};
    }
  }
}

// Sums for each lane, over the intervals that it is given.
class LaneSurvey {
 public:
  LaneSurvey(const Model& model, PackSampler& field, int packs)
      : model_(model), field_(field), packs_(packs) {}

  void add_intervals(int64_t first, int64_t spacing) {
    field_.start(first, spacing, packs_);
    for (int pack = 0; pack < packs_; ++pack) size_of(pack);
    const auto add_samples = [&](std::size_t /*node*/) {
      for (int pack = 0; pack < packs_; ++pack) {
        const Reals length = field_.lengths()[pack];
        const Reals angle = size_of(pack) * model_.step * length;
        samples_[pack] += length > 0 ? broadcast(1.0) : Reals{};
        angles_[pack] += angle;
        cubes_[pack] += angle * angle * angle;
      }
    };
    field_.for_each_stride(add_samples, [] {});
  }

  // With the first fault of any lane.
  FieldSurvey of_lane(int i) const {
    return {static_cast<int64_t>(samples_[i / width][i % width] / nodes_),
            angles_[i / width][i % width] / nodes_, cubes_[i / width][i % width] / nodes_, fault_};
  }

 private:
  Reals size_of(int pack) {
    Reals size{};
    for (int i = 0; i < terms_; ++i) size += pack_abs(field_.coefficient(i)[pack]);
    if (any_lane(!(size * size < INFINITY))) note_faults(field_, pack, fault_);
    return size;
  }

  std::array<Reals, PackSampler::most_packs> samples_{};
  std::array<Reals, PackSampler::most_packs> angles_{};
  std::array<Reals, PackSampler::most_packs> cubes_{};
  const Model& model_;
  PackSampler& field_;
  int packs_;
  int terms_ = model_.terms();
  // Each sample is counted, and there are so many in a stride.
  double nodes_ = static_cast<double>(nodes_of(model_.method).size());
  std::optional<FieldSurvey::Fault> fault_;
};

// Of at most block_intervals.
FieldSurvey survey_block(const Model& model, PackSampler& field, int64_t first, int count) {
  LaneSurvey lanes(model, field, (count + width - 1) / width);
  lanes.add_intervals(first, 1);
  FieldSurvey survey;
  for (int i = 0; i < count; ++i) add(survey, lanes.of_lane(i));
  return survey;
}

FieldSurvey worse(const FieldSurvey& a, const FieldSurvey& b) {
  return {std::max(a.strides, b.strides), std::max(a.action, b.action), std::max(a.cubes, b.cubes),
          a.fault ? a.fault : b.fault};
}

}  // namespace

FieldSurvey survey_field(const Model& model, const Inputs& inputs, int64_t member) {
  // Few long intervals are still shared among the threads, a pack at a time.
  const int64_t grain = width * (1 + survey_part_steps / (width * model.interval_steps));
  std::vector<FieldSurvey> parts((model.intervals + grain - 1) / grain);
  parallel_ranges(model.intervals, grain, [&](int64_t first, int64_t end) {
    PackSampler field(model, inputs);
    field.bind(member);
    FieldSurvey& part = parts[first / grain];
    for (; first < end && !part.fault; first += block_intervals) {
      const auto count = static_cast<int>(std::min<int64_t>(block_intervals, end - first));
      add(part, survey_block(model, field, first, count));
    }
  });
  FieldSurvey sum;
  for (const FieldSurvey& part : parts) add(sum, part);
  return sum;
}

FieldSurvey survey_fields(const Model& model, const Inputs& inputs,
                          std::span<const int64_t> members) {
  std::vector<FieldSurvey> each(members.size());
  share_members(model, members, survey_part_steps, nullptr, [&](auto own, const auto& /*report*/) {
    for (const int64_t& member : own)
      each[&member - members.data()] = survey_field(model, inputs, member);
  });
  return std::accumulate(each.begin(), each.end(), FieldSurvey(), worse);
}

FieldSurvey survey_ensembles(const Model& model, const Inputs& inputs,
                             std::span<const int64_t> batches) {
  std::vector<FieldSurvey> each(batches.size());
  parallel_for(std::ssize(batches), [&](int64_t which) {
    PackSampler field(model, inputs);
    for_each_block(model.ensemble.batch(batches[which]), [&](const Batch& some, int packs) {
      field.bind(some);
      LaneSurvey lanes(model, field, packs);
      for (int64_t interval = 0; interval < model.intervals; ++interval)
        lanes.add_intervals(interval, 0);
      for (int i = 0; i < some.count; ++i) each[which] = worse(each[which], lanes.of_lane(i));
    });
  });
  return std::accumulate(each.begin(), each.end(), FieldSurvey(), worse);
}

}  // namespace reprise::reference
