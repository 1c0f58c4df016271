// Each lane takes a run of intervals, and keeps the running products of their propagators. The runs
// are then chained, and each one's states follow from its first. Under noise, each lane takes a
// whole realisation.
#include <memory>
#include <stdexcept>

#include "reference/spin/batches.hpp"
#include "reference/spin/members.hpp"
#include "reference/spin/pack_groups.hpp"
#include "reference/spin/pack_sampler.hpp"
#include "reference/spin/serial.hpp"

namespace reprise::reference::simd {
namespace {

using namespace spin;
using std::int64_t;

constexpr int width = PackSampler::width;
constexpr int block_runs = PackSampler::most_packs * width;
constexpr int64_t pack_part_steps = 1 << 15;
// The runs of a long member. They are chained on one thread.
constexpr int64_t wanted_runs = 1 << 13;

// The propagators of one interval in each lane. serial.cpp has the formulas.
template <class Group>
class PackPropagator {
 public:
  PackPropagator(const Model& model, const Inputs& inputs) : field_(model, inputs), model_(model) {}

  // To a member, or to some realisations.
  void bind(const auto& which) { field_.bind(which); }

  // Of the intervals first, first + spacing, ... Lanes past the last interval repeat it.
  std::span<const Group> operator()(int64_t first, int64_t spacing, int packs) {
    packs_ = packs;
    field_.start(first, spacing, packs);
    for (int p = 0; p < packs; ++p) {
      rates_[p] = model_.is_rotating ? field_.coefficient(2)[p] : Reals{};
      products_[p] = Group::identity();
    }
    field_.for_each_stride([&](std::size_t node) { keep_sample(node); }, [&] { take_stride(); });
    const auto steps = static_cast<double>(model_.interval_steps);
    for (int p = 0; p < packs; ++p)
      products_[p] = Group::about_z(rates_[p] * (steps * model_.step)) * products_[p];
    return std::span(products_).first(packs);
  }

 private:
  [[gnu::always_inline]] PackField in_frame(int p) const {
    PackField field{};
    for (int i = 0; i < Group::terms; ++i) field[i] = field_.coefficient(i)[p];
    if (!model_.is_rotating) return field;
    const auto [cosine, sine] =
        direction_everywhere(-rates_[p] * (field_.places()[p] * model_.step));
    const auto turn = [&field](int first, const Complexes& by) {
      const Reals real = field[first];
      field[first] = real * by.real - field[first + 1] * by.imag;
      field[first + 1] = real * by.imag + field[first + 1] * by.real;
    };
    turn(0, {cosine, sine});
    if constexpr (Group::terms > 3) {
      turn(4, {cosine * cosine - sine * sine, 2 * cosine * sine});
      turn(6, {cosine, sine});
    }
    field[2] -= rates_[p];
    return field;
  }

  void keep_sample(std::size_t node) {
    for (int p = 0; p < packs_; ++p) {
      const PackField field = in_frame(p);
      for (int i = 0; i < Group::terms; ++i) samples_[node][p][i] = field[i];
    }
  }

  void take_stride() {
    const double h = model_.step;
    if (model_.method == Method::euler) return apply(h, 0);
    const double major = h * major_weight(model_.method);
    apply(major, h / 2 - major);
    apply(h / 2 - major, major);
  }

  void apply(double early, double late) {
    for (int p = 0; p < packs_; ++p) {
      PackField blend{};
      for (int i = 0; i < Group::terms; ++i)
        blend[i] = (early * samples_[0][p][i] + late * samples_[1][p][i]) * field_.lengths()[p];
      products_[p] = Group::exponential(blend) * products_[p];
    }
  }

  PackSampler field_;
  PackSampler::Block rates_{};  // Of the frames.
  std::array<Group, block_runs / width> products_{};
  std::array<std::array<std::array<Reals, Group::terms>, block_runs / width>, 2> samples_{};
  const Model& model_;
  int packs_ = 0;
};

// It keeps its memory from one member to the next.
template <class Group>
class PackEvolver {
 public:
  PackEvolver(const Model& model, const Inputs& inputs, const Outputs& outputs)
      : model_(model), inputs_(inputs), outputs_(outputs) {}

  void operator()(int64_t member, const std::function<void(double)>& progress) {
    const int64_t grain =
        block_runs * (1 + pack_part_steps / (8 * block_runs * length_ * model_.interval_steps));
    parallel_ranges(
        runs_, grain,
        [&](int64_t first, int64_t end) {
          for (; first < end; first += block_runs) multiply(member, first);
        },
        progress);

    State state(inputs_.start);
    for (int64_t run = 0; run < runs_; ++run) {
      starts_[run] = state;
      state = totals_[run] * starts_[run];
    }
    State::Map(outputs_.final_state + member * levels) = state;
    if (outputs_.states == nullptr) return;
    Complex* states = outputs_.states + member * (model_.intervals + 1) * levels;
    parallel_ranges(runs_, width * (1 + pack_part_steps / (8 * width * length_)),
                    [&](int64_t first, int64_t end) {
                      for (; first < end; ++first) write_states(first, states);
                    });
    State::Map(states + model_.intervals * levels) = state;
  }

 private:
  static constexpr int levels = Group::levels;
  using State = Eigen::Vector<Complex, levels>;

  int64_t length_of(int64_t run) const {
    return std::min(length_, model_.intervals - run * length_);
  }

  void multiply(int64_t member, int64_t first) {
    std::unique_ptr<PackPropagator<Group>>& propagator = propagators_[thread_index()];
    if (!propagator) propagator = std::make_unique<PackPropagator<Group>>(model_, inputs_);
    propagator->bind(member);
    const auto count = static_cast<int>(std::min<int64_t>(block_runs, runs_ - first));
    const int packs = (count + width - 1) / width;
    std::array<Group, block_runs / width> products;
    for (int64_t k = 0; k < length_; ++k) {
      const std::span<const Group> own = (*propagator)(first * length_ + k, length_, packs);
      for (int p = 0; p < packs; ++p) {
        products[p] = k == 0 ? own[p] : own[p] * products[p];
        if (running_) running_[(first / width + p) * length_ + k] = products[p];
      }
      const bool ends_a_run = k + 1 == length_ || k + 1 == length_of(first + count - 1);
      for (int i = 0; i < count && (ends_a_run || outputs_.propagators != nullptr); ++i) {
        const int64_t run = first + i;
        if (k + 1 == length_of(run)) totals_[run] = products[i / width].matrix(i % width);
        if (outputs_.propagators == nullptr || k >= length_of(run)) continue;
        const int64_t interval = member * model_.intervals + run * length_ + k;
        Matrix<levels>::Map(outputs_.propagators + interval * levels * levels) =
            own[i / width].matrix(i % width).transpose();
      }
    }
  }

  // Those at the starts of the run's intervals.
  void write_states(int64_t run, Complex* states) const {
    State::Map(states + run * length_ * levels) = starts_[run];
    for (int64_t k = 1; k < length_of(run); ++k) {
      State::Map(states + (run * length_ + k) * levels) =
          running_[run / width * length_ + k - 1].matrix(static_cast<int>(run % width)) *
          starts_[run];
    }
  }

  const Model& model_;
  Inputs inputs_;
  Outputs outputs_;
  int64_t length_ = 1 + model_.intervals / wanted_runs;  // Of a run, in intervals.
  int64_t runs_ = (model_.intervals + length_ - 1) / length_;
  std::vector<Matrix<levels>> totals_ = std::vector<Matrix<levels>>(runs_);
  std::vector<State> starts_ = std::vector<State>(runs_);
  // (packs of runs, length), if states are kept.
  std::unique_ptr<Group[]> running_ =
      outputs_.states == nullptr
          ? nullptr
          : std::make_unique_for_overwrite<Group[]>((runs_ + width - 1) / width * length_);
  std::vector<std::unique_ptr<PackPropagator<Group>>> propagators_ =
      std::vector<std::unique_ptr<PackPropagator<Group>>>(thread_count());
};

template <class Group>
void evolve_as(const Model& model, const Inputs& inputs, std::span<const int64_t> members,
               const Outputs& outputs, const std::function<void(double)>& progress) {
  share_members(model, members, 2 * pack_part_steps, progress, [&](auto own, const auto& report) {
    PackEvolver<Group> evolve(model, inputs, outputs);
    for (int64_t i = 0; i < std::ssize(own); ++i) evolve(own[i], std::bind_front(report, i));
  });
}

template <class Group>
void evolve_batches_as(const Model& model, const Inputs& inputs, std::span<const int64_t> batches,
                       const Outputs& outputs, const std::function<void(double)>& progress) {
  using State = Eigen::Vector<Complex, Group::levels>;
  share_batches(model, batches, progress, [&](int64_t number, const auto& count_steps) {
    const Batch batch = model.ensemble.batch(number);
    const auto propagator = std::make_unique<PackPropagator<Group>>(model, inputs);
    for_each_block(batch, [&](const Batch& some, int packs) {
      propagator->bind(some);
      std::vector<Group> products(packs, Group::identity());
      for (int64_t time = 0; time <= model.intervals; ++time) {
        if (time > 0) {
          const std::span<const Group> own = (*propagator)(time - 1, 0, packs);
          for (int p = 0; p < packs; ++p) products[p] = own[p] * products[p];
          count_steps(model.interval_steps * some.count);
        }
        for (int i = 0; i < some.count && is_recorded(model, outputs, time); ++i) {
          const State state = products[i / width].matrix(i % width) * State(inputs.start);
          record(model, outputs, number, static_cast<int>(some.first - batch.first) + i, time,
                 {state.data(), Group::levels});
        }
      }
    });
  });
}

// Calls body(the identity of the smallest group that holds the propagators).
void with_group(const Model& model, const auto& body) {
  if (model.uses_lie_trotter) throw std::invalid_argument("simd has no Lie-Trotter exponential");
  if (model.levels == 2) return body(Rotations<2>::identity());
  if (model.terms() == 3) return body(Rotations<3>::identity());
  body(Unitaries::identity());
}

}  // namespace

void evolve_spins(const Model& model, const Inputs& inputs, std::span<const int64_t> members,
                  const Outputs& outputs, const std::function<void(double)>& progress) {
  require_no_noise(model);
  with_group(model, [&]<class Group>(const Group&) {
    evolve_as<Group>(model, inputs, members, outputs, progress);
  });
}

void evolve_ensembles(const Model& model, const Inputs& inputs, std::span<const int64_t> batches,
                      const Outputs& outputs, const std::function<void(double)>& progress) {
  with_group(model, [&]<class Group>(const Group&) {
    evolve_batches_as<Group>(model, inputs, batches, outputs, progress);
  });
}

}  // namespace reprise::reference::simd
