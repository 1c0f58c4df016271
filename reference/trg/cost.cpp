#include "reference/trg/cost.hpp"

#include <cmath>

namespace reprise::trg {

Operations::Operations(const Schedule& schedule, const Shape& shape) {
  const auto h = static_cast<double>(shape.horizontal);
  const auto v = static_cast<double>(shape.vertical);
  const auto kept = static_cast<double>(schedule.kept(shape));
  closing = 2 * std::pow(h, 4) * v * v;
  environment = 2 * std::pow(h * v, 3) + closing;
  slice = 2 * (h * v) * (h * v) * (h + h * v + kept);
  contraction = kept * slice;
}

double contraction_operations(const Schedule& schedule) {
  double sum = 0;
  for (int move = 0; move < schedule.moves(); ++move)
    sum += Operations(schedule, schedule.after(move)).contraction;
  return sum;
}

double run_operations(const Schedule& schedule, int tensors, int sectors) {
  double of_moves = tensors * contraction_operations(schedule);
  for (int move = 0; move < schedule.moves(); ++move)
    of_moves += Operations(schedule, schedule.after(move)).environment;
  return of_moves / (sectors * sectors) + tensors * Operations(schedule, schedule.last()).closing;
}

double full_iterations(const Schedule& schedule) {
  double moves = 0;
  for (int move = 0; move < schedule.moves(); ++move) {
    const auto [h, v] = schedule.after(move);
    moves += std::min(h, v) >= schedule.bond ? 1 : 0;
  }
  const Shape full{schedule.bond, schedule.bond};
  if (moves == 0) moves = contraction_operations(schedule) / Operations(schedule, full).contraction;
  return moves / 2;
}

// The old and new tensors, and four arrays of their size on the way to Q.
double serial_elements(const Schedule& schedule, int tensors) {
  double largest = 0;
  for (int made = 0; made <= schedule.moves(); ++made) {
    const Shape shape = schedule.after(made);
    largest = std::max(largest, std::pow(std::max(shape.side(), shape.pairs()), 2));
  }
  return (2 * tensors + 4) * largest;
}

}  // namespace reprise::trg
