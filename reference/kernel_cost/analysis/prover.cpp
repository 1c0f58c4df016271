#include "reference/kernel_cost/analysis/prover.hpp"

#include <ranges>

namespace reprise::kernel_cost {
namespace {

// A limit beyond this comes from a type's width, and would make a bound true but useless.
constexpr Wide largest_useful = 1 << 24;
constexpr int most_facts_tried = 4;

// The newest symbol that is not kept, or -1, and the last monomial that has it.
std::pair<int, Monomial> newest_of(const Polynomial& polynomial,
                                   const std::function<bool(int)>& keeps) {
  std::pair<int, Monomial> newest{-1, {}};
  for (const auto& term : polynomial.terms()) {
    for (const int id : term.first) {
      if (id >= newest.first && !keeps(id)) newest = {id, term.first};
    }
  }
  return newest;
}

}  // namespace

std::vector<Polynomial> Prover::facts_on(int symbol, const Search& search) const {
  std::vector<Polynomial> found;
  for (const Fact* fact : facts_ | std::views::reverse) {
    if (fact->nonzero_bits == 0 && newest_of(fact->polynomial, search.keeps).first == symbol)
      found.push_back(fact->polynomial.within(lanes_));
    if (found.size() == most_facts_tried) break;
  }
  for (const Polynomial& fact : symbols_[symbol].facts) found.push_back(fact.within(lanes_));
  const auto [low, high] = symbols_[symbol].range;
  const Polynomial value = Polynomial::symbol(symbol);
  if (low >= -largest_useful)
    found.push_back(value - static_cast<std::int64_t>(std::min(low, largest_useful)));
  if (high <= largest_useful)
    found.push_back(static_cast<std::int64_t>(std::max(high, -largest_useful)) - value);
  return found;
}

// Adds the multiple of `fact` that cancels the monomial, if that multiple is not negative.
std::optional<Fraction> Prover::eliminate(const Fraction& bound, const Monomial& monomial,
                                          int symbol, const Polynomial& fact) const {
  for (const auto& [divisor, coefficients] : fact.terms() | std::views::reverse) {
    if (!is_level(coefficients) || std::ranges::count(divisor, symbol) == 0 ||
        !std::ranges::includes(monomial, divisor, std::greater())) {
      continue;
    }
    Monomial rest;
    std::ranges::set_difference(monomial, divisor, std::back_inserter(rest), std::greater());
    const std::int64_t sign = coefficients[0] > 0 ? 1 : -1;
    const Polynomial multiple = Polynomial(rest, bound.numerator.coefficients(monomial)) * -sign;
    if (symbols_.range(multiple).low < 0) continue;
    const Polynomial scale = Polynomial(coefficients[0]) * sign;
    return Fraction{bound.numerator * scale + multiple * fact,
                    (scale * bound.denominator).coefficients({})[0]};
  }
  return std::nullopt;
}

bool Prover::relax(const Fraction& bound, Search& search) const {
  const auto [symbol, monomial] = newest_of(bound.numerator, search.keeps);
  if (search.accepts(bound, symbol < 0)) return true;
  if (symbol < 0) return false;
  for (const Polynomial& fact : facts_on(symbol, search)) {
    if (search.fuel <= 0) break;
    try {
      const std::optional<Fraction> looser = eliminate(bound, monomial, symbol, fact);
      if (!looser) continue;
      --search.fuel;
      if (relax(*looser, search)) return true;
    } catch (const TooComplex&) {
      continue;
    }
  }
  return false;
}

bool Prover::at_least(const Polynomial& a, const Polynomial& b) const {
  // The difference is an integer, so a bound under 1 will do.
  Search search{[](int) { return false; },
                [&](const Fraction& bound, bool) {
                  return symbols_.range(bound.numerator).high < bound.denominator;
                }};
  try {
    return relax({(b - a).within(lanes_)}, search);
  } catch (const TooComplex&) {
    return false;
  }
}

std::vector<Fraction> Prover::upper_bounds(const Polynomial& polynomial, int first) const {
  std::vector<Fraction> found;
  Search search{[&](int id) { return id < first || symbols_[id].formula; },
                [&](const Fraction& bound, bool only_kept) {
                  if (only_kept) found.push_back(bound);
                  return found.size() == most_facts_tried;
                }};
  relax({polynomial.within(lanes_)}, search);
  return found;
}

std::vector<Fraction> Prover::launch_bounds(const Polynomial& polynomial) const {
  std::vector<Fraction> found;
  for (const Fraction& bound : upper_bounds(polynomial, 0)) {
    Polynomial envelope;
    bool signs_known = true;
    for (const auto& [monomial, coefficients] : bound.numerator.terms()) {
      const Interval values = symbols_.range(monomial);
      signs_known &= is_level(coefficients) || values.low >= 0 || values.high <= 0;
      const auto [least, most] = std::ranges::minmax(coefficients);
      envelope = envelope + Polynomial(monomial, in_all_lanes(values.low >= 0 ? most : least));
    }
    if (signs_known) found.push_back({envelope, bound.denominator});
  }
  return found;
}

std::optional<std::int64_t> Prover::most(const Polynomial& polynomial) const {
  std::optional<std::int64_t> least;
  Search search{[](int) { return false; },
                [&](const Fraction& bound, bool) {
                  const Wide high = std::max(symbols_.range(bound.numerator).high, -largest_useful);
                  if (high > largest_useful) return false;
                  const auto limit =
                      floor_divide(static_cast<std::int64_t>(high), bound.denominator);
                  least = std::min(limit, least.value_or(limit));
                  return false;
                }};
  relax({polynomial.within(lanes_)}, search);
  return least;
}

}  // namespace reprise::kernel_cost
