#include "reference/kernel_cost/analysis/state.hpp"

#include <numeric>

namespace reprise::kernel_cost {
namespace {

class Joiner {
 public:
  Joiner(Store& store, const State& a, const State& b, bool exclusive, int first)
      : store_(store),
        symbols_(store.symbols),
        a_(a),
        b_(b),
        exclusive_(exclusive),
        first_(first) {}

  Value join(const Value& x, const Value& y) const {
    Value joined{numbers(x.number.within(a_.lanes), y.number.within(b_.lanes))};
    // If one side cannot give a truth value, it implies all that held on the other.
    for (const auto& [side, value, others, other] :
         {std::tie(a_, x, b_, y), std::tie(b_, y, a_, x)}) {
      const auto fixed = other.number.within(others.lanes).scalar();
      if (!fixed) continue;
      Facts& implied = *fixed == 0 ? joined.if_true : joined.if_false;
      implied = *fixed == 0 ? value.if_true : value.if_false;
      const auto common = std::ranges::mismatch(side.facts, others.facts).in1;
      implied.insert(implied.end(), common, side.facts.end());
    }
    return joined;
  }

 private:
  Polynomial numbers(const Polynomial& x, const Polynomial& y) const {
    const Mask lanes = a_.lanes | b_.lanes;
    try {
      const Polynomial left = Polynomial::select(a_.lanes, x, y).within(lanes);
      const Polynomial right = Polynomial::select(b_.lanes, y, x).within(lanes);
      return left == right ? left : either(left, right);
    } catch (const TooComplex&) {
      const bool uniform = exclusive_ && symbols_.is_uniform(x) && symbols_.is_uniform(y);
      return symbols_.fresh(
          {.uniform = uniform, .spaces = symbols_.spaces(x) | symbols_.spaces(y)});
    }
  }

  // What the two have in common, their pattern over the lanes included.
  static Polynomial shared_part(const Polynomial& x, const Polynomial& y) {
    Polynomial shared;
    for (const auto& [monomial, coefficients] : x.terms()) {
      const Polynomial term(monomial, coefficients);
      const Polynomial other(monomial, y.coefficients(monomial));
      if (term == other) {
        shared = shared + term;
      } else if (term - term.in_lane(0) == other - other.in_lane(0)) {
        shared = shared + term - term.in_lane(0);
      }
    }
    return shared;
  }

  Polynomial either(const Polynomial& x, const Polynomial& y) const {
    const Polynomial shared = shared_part(x, y);
    const Polynomial rest_x = x - shared;
    const Polynomial rest_y = y - shared;
    // The factor keeps what is known of alignment.
    const std::int64_t factor = std::gcd(rest_x.common_factor(), rest_y.common_factor());
    const auto scaled = [&](const Polynomial& rest) {
      return symbols_.range(rest.transformed([&](std::int64_t c) { return c / factor; }));
    };
    const int id = symbols_.add(
        {.uniform = exclusive_ && symbols_.is_uniform(rest_x) && symbols_.is_uniform(rest_y),
         .range = scaled(rest_x).hull(scaled(rest_y)),
         .modest = symbols_.is_modest(rest_x) && symbols_.is_modest(rest_y),
         .spaces = symbols_.spaces(rest_x) | symbols_.spaces(rest_y)});
    Polynomial joined = shared + Polynomial::symbol(id) * factor;
    if (!symbols_[id].modest) return joined;
    // As in `i < n ? i : n`, one side's value may bound the other's.
    for (const auto& [limit, other, state] : {std::tie(x, y, b_), std::tie(y, x, a_)}) {
      if (!symbols_.is_older(limit, first_)) continue;
      const Prover prover = store_.prover(state);
      if (prover.at_least(limit, other)) symbols_[id].facts.push_back(limit - joined);
      if (prover.at_least(other, limit)) symbols_[id].facts.push_back(joined - limit);
    }
    return joined;
  }

  Store& store_;
  Symbols& symbols_;
  const State& a_;
  const State& b_;
  bool exclusive_;
  int first_;
};

}  // namespace

State join(Store& store, const State& a, const State& b, bool exclusive, int first) {
  if (a.lanes == 0) return b;
  if (b.lanes == 0) return a;
  State joined{a.lanes | b.lanes,
               a.cohort == b.cohort ? a.cohort : store.new_cohort(),
               a.registers,
               {a.facts.begin(), std::ranges::mismatch(a.facts, b.facts).in1}};
  const Joiner joiner(store, a, b, exclusive, first);
  for (std::size_t i = 0; i < a.registers.size(); ++i) {
    const Value* x = a.registers[i];
    const Value* y = b.registers[i];
    if (x != y)
      joined.registers[i] =
          x != nullptr && y != nullptr ? store.keep(joiner.join(*x, *y)) : nullptr;
  }
  return joined;
}

}  // namespace reprise::kernel_cost
