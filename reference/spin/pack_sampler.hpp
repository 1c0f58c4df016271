// FieldStream's fast form: the field's samples, with an interval or a realisation in each lane.
#pragma once

#include <optional>

#include "reference/jit/pack_evaluator.hpp"
#include "reference/spin/field.hpp"
#include "reference/spin/pack_noise.hpp"

namespace reprise::spin {

class PackSampler {
 public:
  using Block = jit::PackBlock<double>;

  static constexpr int width = lanes<double>;
  static constexpr int most_packs = PackNoise::most_packs;

  PackSampler(const Model& model, const Inputs& inputs)
      : model_(model),
        inputs_(inputs),
        columns_(model.variables()),
        field_(model.field, addresses(), jit::Sums::stepwise) {}

  void bind(std::int64_t member) {
    if (std::exchange(member_, member) == member) return;
    const auto constants = static_cast<std::size_t>(model_.constants());
    field_.bind({inputs_.constants + member * constants, constants});
  }

  // Gives each lane one of these realisations. All lanes must then take every interval in turn.
  void bind(const Batch& some) {
    bind(some.member);
    noise_.emplace(model_, inputs_, some);
  }

  // Samples the middles of the intervals first, first + spacing, ... Lanes past the last interval
  // repeat it.
  void start(std::int64_t first, std::int64_t spacing, int packs) {
    packs_ = packs;
    const auto steps = static_cast<double>(model_.interval_steps);
    const auto interval = [&](int i) {
      return std::min(first + i * spacing, model_.intervals - 1);
    };
    for (int i = 0; i < packs * width; ++i)
      flat(origins_)[i] = static_cast<double>(interval(i)) * steps;
    strides_.clear();
    const bool is_split = has_edges();
    for (int i = 0; is_split && i < packs * width; ++i)
      strides_.emplace_back(model_, member_, interval(i));
    std::fill_n(places_.begin(), packs, broadcast(steps / 2));
    std::fill_n(lengths_.begin(), packs, broadcast(1.0));
    for (Block& column : noise_columns()) std::fill_n(column.begin(), packs, Pack<double>{});
    sample();
  }

  // Takes the strides of those intervals. It calls at_node(which) after each sample, and then
  // at_end(). A lane whose interval has ended repeats its last stride, with no length.
  void for_each_stride(const auto& at_node, const auto& at_end) {
    // place(node) sets `places_`.
    const auto take_stride = [&](bool starts_step, const auto& place) {
      if (noise_ && starts_step) noise_->start_step(noise_columns());
      for (std::size_t node = 0; node < nodes_.size(); ++node) {
        place(nodes_[node]);
        sample();
        at_node(node);
      }
      at_end();
    };
    for (std::int64_t step = 0; strides_.empty() && step < model_.interval_steps; ++step) {
      take_stride(true, [&](double node) {
        std::fill_n(places_.begin(), packs_, broadcast(static_cast<double>(step) + node));
      });
    }
    if (strides_.empty()) return;
    std::array<Stride, most_packs * width> latest{};
    for (int open = packs_ * width; open > 0;) {
      for (int i = 0; i < packs_ * width; ++i) {
        flat(lengths_)[i] = 0;
        if (latest[i].ends_interval) continue;
        latest[i] = strides_[i].next();
        flat(lengths_)[i] = latest[i].length;
        open -= latest[i].ends_interval ? 1 : 0;
      }
      take_stride(latest[0].starts_step, [&](double node) {
        for (int i = 0; i < packs_ * width; ++i) flat(places_)[i] = latest[i].at(node);
      });
    }
  }

  // These are of the latest sample.
  const Block& coefficient(int which) const { return field_.result(which); }
  const Block& times() const { return columns_[0]; }
  // In steps: from the interval's start to the sample, and the stride's length.
  const Block& places() const { return places_; }
  const Block& lengths() const { return lengths_; }

 private:
  static double* flat(Block& block) { return reinterpret_cast<double*>(block.data()); }

  std::span<Block> noise_columns() { return std::span(columns_).subspan(model_.first_noise()); }

  std::vector<const Block*> addresses() const {
    std::vector<const Block*> all(columns_.size());
    std::ranges::transform(columns_, all.begin(), [](const Block& one) { return &one; });
    return all;
  }

  bool has_edges() {
    const std::span<const double> edges = model_.edges.of(member_);
    auto next = edges.begin();
    return std::ranges::any_of(std::span(flat(origins_), packs_ * width), [&](double origin) {
      next = std::lower_bound(next, edges.end(), origin);
      return next != edges.end() && *next < origin + static_cast<double>(model_.interval_steps);
    });
  }

  // At `places_`, with the reference's times in every bit.
  void sample() {
    double* times = flat(columns_[0]);
    const double* origins = flat(origins_);
    const double* places = flat(places_);
    const double step = model_.step;
    const double start = model_.start_time;
    const int count = packs_ * width;
#pragma omp simd
    for (int i = 0; i < count; ++i) times[i] = std::fma(origins[i] + places[i], step, start);
    for (std::int64_t first = 0, column = 1; const std::int64_t end : model_.waveform_ends) {
      sample_waveform({inputs_.pieces + first, inputs_.pieces + end}, std::span(times, count),
                      flat(columns_[column++]));
      first = end;
    }
    field_.run(packs_);
  }

  Block origins_{};  // The steps before each interval.
  Block places_{};
  Block lengths_{};
  const Model& model_;
  Inputs inputs_;
  std::int64_t member_ = -1;
  int packs_ = 0;
  std::vector<double> nodes_ = nodes_of(model_.method);
  std::vector<Block> columns_;
  jit::PackEvaluator<double> field_;
  std::vector<Strides> strides_;  // Of each lane, if any has an edge.
  std::optional<PackNoise> noise_;
};

// Calls body(some of a batch's realisations, their packs), with as many as a sampler takes at once.
void for_each_block(const Batch& batch, const auto& body) {
  constexpr int most = PackSampler::most_packs * PackSampler::width;
  for (int done = 0; done < batch.count; done += most) {
    const int count = std::min(most, batch.count - done);
    body(Batch{batch.member, batch.first + done, count},
         (count + PackSampler::width - 1) / PackSampler::width);
  }
}

}  // namespace reprise::spin
