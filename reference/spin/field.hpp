// The field's samples, in the order in which a run needs them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "reference/jit/evaluator.hpp"
#include "reference/spin/noise.hpp"

namespace reprise::spin {

using Field = std::array<double, coefficients>;

// Where a method samples a step, as shares of it.
inline std::vector<double> nodes_of(Method method) {
  constexpr double spread = std::numbers::inv_sqrt3 / 2;
  if (method == Method::cf4) return {0.5 - spread, 0.5 + spread};
  return method == Method::heun ? std::vector{0.0, 1.0} : std::vector{0.5};
}

// The weight of the earlier sample in a step's first exponential, and of the later in its second.
inline double major_weight(Method method) {
  return method == Method::cf4 ? 0.25 + std::numbers::sqrt3 / 6 : 0.5;
}

// A step, or a part of one that is split at an edge. Its times are in steps, from its interval's
// start.
struct Stride {
  double from = 0;
  double length = 1;
  bool starts_step = false;
  bool ends_interval = false;

  double at(double node) const { return length == 1 ? from + node : std::fma(node, length, from); }
};

class Strides {
 public:
  // From the start of this interval.
  Strides(const Model& model, std::int64_t member, std::int64_t interval)
      : model_(model),
        edges_(model.edges.of(member)),
        origin_(static_cast<double>(interval * model.interval_steps)) {
    edges_ = {std::ranges::lower_bound(edges_, origin_), edges_.end()};
  }

  // The steps before the next stride's interval.
  double origin() const { return origin_; }

  Stride next() {
    if (cut_ == cuts_) start_piece();
    Stride stride{cut_ == 0 ? from_ : std::fma(cut_, length_, from_), length_, starts_step_};
    starts_step_ = ++cut_ == cuts_ && to_ >= step_ + 1;
    if (!starts_step_) return stride;
    stride.ends_interval = ++step_ == static_cast<double>(model_.interval_steps);
    if (stride.ends_interval) origin_ += std::exchange(step_, 0);
    to_ = step_;
    return stride;
  }

 private:
  void start_piece() {
    from_ = to_;
    const bool meets_edge = !edges_.empty() && edges_.front() - origin_ < step_ + 1;
    to_ = meets_edge ? edges_.front() - origin_ : step_ + 1;
    cuts_ = meets_edge || is_split_ ? model_.edges.cuts : 1;
    length_ = meets_edge || is_split_ ? (to_ - from_) / cuts_ : 1;
    cut_ = 0;
    is_split_ = meets_edge;
    if (meets_edge) edges_ = edges_.subspan(1);
  }

  const Model& model_;
  std::span<const double> edges_;  // Those still to come.
  double origin_;
  double step_ = 0;
  // Of the piece of that step up to its next edge, or to its end.
  double from_ = 0;
  double to_ = 0;
  double length_ = 1;
  int cut_ = 0;
  int cuts_ = 0;
  bool is_split_ = false;
  bool starts_step_ = true;
};

// A waveform's values at these times.
inline void sample_waveform(std::span<const Piece> pieces, std::span<const double> times,
                            double* values) {
  for (auto piece = pieces.begin(); const double time : times) {
    if (time < piece->start || (piece + 1 < pieces.end() && time >= piece[1].start))
      piece = std::ranges::upper_bound(pieces.subspan(1), time, {}, &Piece::start) - 1;
    const double x = time - piece->start;
    const double* terms = piece->terms;
    *values++ = std::fma(std::fma(std::fma(terms[3], x, terms[2]), x, terms[1]), x, terms[0]);
  }
}

// Each interval gives its middle, which sets the frame, and then the nodes of its strides. The
// noises are 0 at the middle. A realisation can only start from the first interval.
class FieldStream {
 public:
  FieldStream(const Model& model, const Inputs& inputs, std::int64_t member, std::int64_t interval,
              std::int64_t realisation = 0)
      : model_(model),
        pieces_(inputs.pieces),
        strides_(model, member, interval),
        noise_(model, inputs, member, realisation),
        columns_(model.variables()),
        evaluator_(model.field, static_cast<int>(columns_.size())) {
    const auto constants = static_cast<std::size_t>(model.constants());
    evaluator_.bind({inputs.constants + member * constants, constants});
  }

  Field next() {
    if (++at_ == jit::block_size) refill();
    Field field{};
    for (int i = 0; i < coefficients; ++i) field[i] = evaluator_.result(i)[at_];
    return field;
  }

  // Of the latest sample.
  double time() const { return columns_[0][at_]; }
  const Stride& stride() const { return stride_of_[at_]; }

 private:
  // One fused multiply-add, so that the GPU has the same bits and sees a pulse's edge where we do.
  double next_time() {
    if (starts_interval_) {
      starts_interval_ = false;
      origin_ = strides_.origin();
      return std::fma(origin_ + static_cast<double>(model_.interval_steps) / 2, model_.step,
                      model_.start_time);
    }
    if (node_ == 0) {
      stride_ = strides_.next();
      if (stride_.starts_step && model_.has_noise()) noise_.start_step();
    }
    const double within = stride_.at(nodes_[node_]);
    if (++node_ == nodes_.size()) {
      node_ = 0;
      starts_interval_ = stride_.ends_interval;
    }
    return std::fma(origin_ + within, model_.step, model_.start_time);
  }

  bool has_ended() const {
    return starts_interval_ && strides_.origin() >= static_cast<double>(model_.steps());
  }

  void refill() {
    int i = 0;
    for (; i < jit::block_size && !has_ended(); ++i) {
      const bool is_middle = starts_interval_;
      columns_[0][i] = next_time();
      stride_of_[i] = stride_;
      for (std::size_t which = 0; which < model_.ensemble.noises.size(); ++which)
        columns_[model_.first_noise() + which][i] = is_middle ? 0 : noise_.value(which);
    }
    for (std::int64_t first = 0, column = 1; const std::int64_t end : model_.waveform_ends) {
      sample_waveform({pieces_ + first, pieces_ + end}, std::span(columns_[0]).first(i),
                      columns_[column++].data());
      first = end;
    }
    std::vector<const double*> columns(columns_.size());
    std::ranges::transform(columns_, columns.begin(), [](const auto& one) { return one.data(); });
    evaluator_.run(columns, i);
    at_ = 0;
  }

  const Model& model_;
  const Piece* pieces_;
  Strides strides_;
  NoiseStream noise_;
  std::vector<double> nodes_ = nodes_of(model_.method);
  std::vector<std::array<double, jit::block_size>> columns_;
  jit::Evaluator<double> evaluator_;
  int at_ = jit::block_size - 1;
  std::array<Stride, jit::block_size> stride_of_;
  Stride stride_;
  double origin_ = 0;
  bool starts_interval_ = true;
  std::size_t node_ = 0;
};

}  // namespace reprise::spin
