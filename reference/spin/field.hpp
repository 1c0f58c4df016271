// The field's samples, in the order in which a run needs them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "reference/jit/evaluator.hpp"
#include "reference/spin/model.hpp"

namespace reprise::spin {

using Field = std::array<double, coefficients>;

// Where a method samples a step, as shares of it.
inline std::vector<double> nodes_of(Method method) {
  constexpr double spread = std::numbers::inv_sqrt3 / 2;
  if (method == Method::cf4) return {0.5 - spread, 0.5 + spread};
  return method == Method::heun ? std::vector{0.0, 1.0} : std::vector{0.5};
}

// Each interval gives its middle, which sets the frame, and then the nodes of its steps.
class FieldStream {
 public:
  FieldStream(const Model& model, const Inputs& inputs, std::int64_t member)
      : model_(model),
        pieces_(inputs.pieces),
        columns_(1 + model.waveform_ends.size()),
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

 private:
  // One fused multiply-add, so that the GPU has the same bits and sees a pulse's edge where we do.
  double next_time() {
    const auto steps = static_cast<double>(model_.interval_steps);
    const double within = step_ < 0 ? steps / 2 : static_cast<double>(step_) + nodes_[node_];
    const double time =
        std::fma(static_cast<double>(first_step_) + within, model_.step, model_.start_time);
    if (step_ < 0 || ++node_ == nodes_.size()) {
      node_ = 0;
      if (++step_ == model_.interval_steps) {
        step_ = -1;
        first_step_ += model_.interval_steps;
      }
    }
    return time;
  }

  void refill() {
    for (double& time : columns_[0]) time = next_time();
    std::vector<const double*> columns{columns_[0].data()};
    for (const Piece* first = pieces_; const std::int64_t end : model_.waveform_ends) {
      auto& values = columns_[columns.size()];
      const Piece* past = pieces_ + end;
      for (const Piece* piece = first; const double& time : columns_[0]) {
        if (time < piece->start || (piece + 1 < past && time >= piece[1].start))
          piece = std::ranges::upper_bound(first + 1, past, time, {}, &Piece::start) - 1;
        const double x = time - piece->start;
        const double* terms = piece->terms;
        values[&time - columns[0]] =
            std::fma(std::fma(std::fma(terms[3], x, terms[2]), x, terms[1]), x, terms[0]);
      }
      columns.push_back(values.data());
      first = past;
    }
    evaluator_.run(columns, jit::block_size);
    at_ = 0;
  }

  const Model& model_;
  const Piece* pieces_;
  std::vector<double> nodes_ = nodes_of(model_.method);
  std::vector<std::array<double, jit::block_size>> columns_;
  jit::Evaluator<double> evaluator_;
  int at_ = jit::block_size - 1;
  std::int64_t first_step_ = 0;
  std::int64_t step_ = -1;  // -1 for the interval's middle.
  std::size_t node_ = 0;
};

}  // namespace reprise::spin
