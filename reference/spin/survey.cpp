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

// Of at most block_intervals.
FieldSurvey survey_block(const Model& model, PackSampler& field, int64_t first, int count) {
  const int packs = (count + width - 1) / width;
  const int terms = model.terms();
  FieldSurvey survey;
  const auto size_of = [&](int pack) {
    Reals size{};
    for (int i = 0; i < terms; ++i) size += pack_abs(field.coefficient(i)[pack]);
    if (any_lane(!(size * size < INFINITY))) note_faults(field, pack, survey.fault);
    return size;
  };
  field.start(first, 1, packs);
  for (int pack = 0; pack < packs; ++pack) size_of(pack);

  // Each sample is counted, and there are so many in a stride.
  const auto nodes = static_cast<double>(nodes_of(model.method).size());
  std::array<Reals, PackSampler::most_packs> samples{};
  std::array<Reals, PackSampler::most_packs> angles{};
  std::array<Reals, PackSampler::most_packs> cubes{};
  const auto add_samples = [&](std::size_t /*node*/) {
    for (int pack = 0; pack < packs; ++pack) {
      const Reals length = field.lengths()[pack];
      const Reals angle = size_of(pack) * model.step * length;
      samples[pack] += length > 0 ? broadcast(1.0) : Reals{};
      angles[pack] += angle;
      cubes[pack] += angle * angle * angle;
    }
  };
  field.for_each_stride(add_samples, [] {});
  for (int i = 0; i < count; ++i) {
    survey.strides += static_cast<int64_t>(samples[i / width][i % width] / nodes);
    survey.action += angles[i / width][i % width] / nodes;
    survey.cubes += cubes[i / width][i % width] / nodes;
  }
  return survey;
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
  FieldSurvey worst;
  for (const auto& [strides, action, cubes, fault] : each) {
    worst = {std::max(worst.strides, strides), std::max(worst.action, action),
             std::max(worst.cubes, cubes), worst.fault ? worst.fault : fault};
  }
  return worst;
}

}  // namespace reprise::reference
