// What the analysis knows of an integer: a polynomial in unknowns, with a coefficient for each
// lane. So `threadIdx.x * w + i` is (0, 1, 2, ...) w + (1, 1, 1, ...) i.
#pragma once

#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "reference/kernel_cost/lanes.hpp"

namespace reprise::kernel_cost {

// A coefficient, a degree or the number of terms outgrew its limit. The value is then unknown.
struct TooComplex {};

using Coefficients = std::array<std::int64_t, warp_size>;
// Symbols, the newest first.
using Monomial = boost::container::static_vector<int, 5>;

Coefficients in_all_lanes(std::int64_t value);
bool is_level(const Coefficients& coefficients);

class Polynomial {
 public:
  using Terms = std::map<Monomial, Coefficients>;  // None is zero in all lanes.

  Polynomial(std::int64_t constant = 0) : Polynomial({}, in_all_lanes(constant)) {}
  Polynomial(const Monomial& monomial, const Coefficients& coefficients);
  static Polynomial symbol(int id) { return {Monomial{id}, in_all_lanes(1)}; }
  // `a` in those lanes, and `b` in the others.
  static Polynomial select(Mask lanes, const Polynomial& a, const Polynomial& b);

  const Terms& terms() const { return terms_; }
  Coefficients coefficients(const Monomial& monomial) const;
  bool is_constant() const { return terms_.empty() || terms_.rbegin()->first.empty(); }
  // If it is one number in all lanes.
  std::optional<std::int64_t> scalar() const;
  Polynomial without_constant() const;
  // The greatest common divisor of all coefficients: 0 if there are none.
  std::int64_t common_factor() const;

  // Other lanes become copies of the first of these, so that no other code needs the mask.
  Polynomial within(Mask lanes) const;
  Polynomial in_lane(int lane) const { return within(Mask{1} << lane); }

  template <class Change>
  Polynomial transformed(const Change& change) const {
    Polynomial result;
    for (auto [monomial, coefficients] : terms_) {
      for (std::int64_t& coefficient : coefficients) coefficient = change(coefficient);
      result.add(monomial, coefficients);
    }
    return result;
  }

  template <class Test>
  bool all_symbols(const Test& test) const {
    for (const auto& term : terms_) {
      if (!std::ranges::all_of(term.first, test)) return false;
    }
    return true;
  }

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a) { return a * -1; }
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + -b; }
  bool operator==(const Polynomial&) const = default;

 private:
  void add(const Monomial& monomial, const Coefficients& coefficients);

  Terms terms_;
};

// Rounds down. The divisor is positive.
constexpr std::int64_t floor_divide(std::int64_t a, std::int64_t divisor) {
  return a / divisor - (a % divisor < 0 ? 1 : 0);
}

}  // namespace reprise::kernel_cost
