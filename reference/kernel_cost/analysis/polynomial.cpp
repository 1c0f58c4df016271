#include "reference/kernel_cost/analysis/polynomial.hpp"

#include <functional>
#include <limits>
#include <numeric>

namespace reprise::kernel_cost {
namespace {

constexpr std::size_t max_terms = 48;

}  // namespace

Coefficients in_all_lanes(std::int64_t value) {
  Coefficients coefficients;
  coefficients.fill(value);
  return coefficients;
}

bool is_level(const Coefficients& coefficients) {
  return coefficients == in_all_lanes(coefficients[0]);
}

Polynomial::Polynomial(const Monomial& monomial, const Coefficients& coefficients) {
  add(monomial, coefficients);
}

void Polynomial::add(const Monomial& monomial, const Coefficients& coefficients) {
  const auto [term, is_new] = terms_.emplace(monomial, coefficients);
  for (int lane = 0; lane < warp_size && !is_new; ++lane) {
    std::int64_t& sum = term->second[lane];
    if (__builtin_add_overflow(sum, coefficients[lane], &sum)) throw TooComplex();
  }
  if (term->second == Coefficients{}) terms_.erase(term);
  if (terms_.size() > max_terms) throw TooComplex();
}

Polynomial Polynomial::select(Mask lanes, const Polynomial& a, const Polynomial& b) {
  Polynomial result;
  for (const auto& [side, others] : {std::pair(&a, ~lanes), std::pair(&b, lanes)}) {
    for (auto [monomial, coefficients] : side->terms_) {
      for (int lane = 0; lane < warp_size; ++lane) {
        if (has_lane(others, lane)) coefficients[lane] = 0;
      }
      result.add(monomial, coefficients);
    }
  }
  return result;
}

Coefficients Polynomial::coefficients(const Monomial& monomial) const {
  const auto found = terms_.find(monomial);
  return found == terms_.end() ? Coefficients{} : found->second;
}

std::optional<std::int64_t> Polynomial::scalar() const {
  const Coefficients constant = coefficients({});
  return is_constant() && is_level(constant) ? std::optional(constant[0]) : std::nullopt;
}

Polynomial Polynomial::without_constant() const {
  Polynomial rest = *this;
  rest.terms_.erase(Monomial());
  return rest;
}

std::int64_t Polynomial::common_factor() const {
  std::int64_t factor = 0;
  for (const auto& term : terms_) {
    for (const std::int64_t coefficient : term.second) {
      if (coefficient == std::numeric_limits<std::int64_t>::min()) return 1;
      if (factor != 1 && coefficient != factor) factor = std::gcd(factor, coefficient);
    }
  }
  return factor;
}

Polynomial Polynomial::within(Mask lanes) const {
  if (lanes == all_lanes) return *this;
  Polynomial result;
  for (auto [monomial, coefficients] : terms_) {
    for (int lane = 0; lane < warp_size; ++lane) {
      if (!has_lane(lanes, lane)) coefficients[lane] = coefficients[std::countr_zero(lanes)];
    }
    result.add(monomial, coefficients);
  }
  return result;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficients] : b.terms_) a.add(monomial, coefficients);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      if (left.size() + right.size() > Monomial::static_capacity) throw TooComplex();
      Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial), std::greater());
      Coefficients coefficients;
      for (int lane = 0; lane < warp_size; ++lane) {
        if (__builtin_mul_overflow(x[lane], y[lane], &coefficients[lane])) throw TooComplex();
      }
      product.add(monomial, coefficients);
    }
  }
  return product;
}

}  // namespace reprise::kernel_cost
