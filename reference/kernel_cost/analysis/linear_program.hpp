// Minimise a weighted sum of unknowns that are not negative, under linear constraints.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "reference/kernel_cost/formula.hpp"

namespace reprise::kernel_cost {

struct Linear {
  std::int64_t constant = 0;
  std::map<int, std::int64_t> weights;  // By unknown.

  static Linear unknown(int number) { return {0, {{number, 1}}}; }
  void add(const Linear& other, std::int64_t times = 1) {
    constant += times * other.constant;
    for (const auto& [number, weight] : other.weights) weights[number] += times * weight;
  }
  bool is_zero() const { return constant == 0 && weights.empty(); }
};

struct LinearProgram {
  std::vector<double> objective;    // For each unknown.
  std::vector<Linear> constraints;  // Each must be at least 0.
};

// Values are these numerators over one denominator.
struct Rationals {
  static constexpr int denominator = 840;
  std::vector<Integer> numerators;

  // Of the sum, over the same denominator.
  Integer numerator_of(const Linear& sum) const;
  bool satisfy(const LinearProgram& program) const;
};

// In floating point, by CLP. Empty if it finds no optimum within the limits.
std::optional<std::vector<double>> solve_roughly(const LinearProgram& program, double seconds);

// The solver's answer, rounded to rationals, if that meets every constraint exactly.
std::optional<Rationals> solve(const LinearProgram& program, double seconds);

}  // namespace reprise::kernel_cost
