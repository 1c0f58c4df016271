#include "reference/kernel_cost/analysis/linear_program.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::kernel_cost {

namespace {

// Rounding may leave a constraint a little short. Its largest supplier makes that up.
void top_up(Rationals& values, const Linear& constraint) {
  const Integer lack = -values.numerator_of(constraint);
  if (lack <= 0 || constraint.weights.empty()) return;
  const auto [number, weight] = *std::ranges::max_element(
      constraint.weights, {},
      [&](const auto& term) { return term.second > 0 ? values.numerators[term.first] : -1; });
  if (weight > 0) values.numerators[number] += (lack + weight - 1) / weight;
}

}  // namespace

Integer Rationals::numerator_of(const Linear& sum) const {
  Integer total = Integer(sum.constant) * denominator;
  for (const auto& [number, weight] : sum.weights) total += numerators[number] * weight;
  return total;
}

bool Rationals::satisfy(const LinearProgram& program) const {
  return std::ranges::all_of(numerators, [](const Integer& value) { return value >= 0; }) &&
         std::ranges::all_of(program.constraints,
                             [&](const Linear& margin) { return numerator_of(margin) >= 0; });
}

std::optional<Rationals> solve(const LinearProgram& program, double seconds) {
  Rationals exact;
  if (!program.objective.empty()) {
    const auto rough = solve_roughly(program, seconds);
    if (!rough) return std::nullopt;
    for (const double value : *rough) {
      const double whole = std::floor(value);
      exact.numerators.push_back(Integer(whole) * Rationals::denominator +
                                 std::lround((value - whole) * Rationals::denominator));
    }
  }
  for (const Linear& constraint : program.constraints) top_up(exact, constraint);
  return exact.satisfy(program) ? std::optional(exact) : std::nullopt;
}

}  // namespace reprise::kernel_cost
