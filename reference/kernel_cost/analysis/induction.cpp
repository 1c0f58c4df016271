#include "reference/kernel_cost/analysis/induction.hpp"

#include <numeric>
#include <ranges>

namespace reprise::kernel_cost {
namespace {

// `polynomial` as rest - stride * counter, if it is linear in the counter or falls faster.
struct Falling {
  Polynomial rest;
  Polynomial stride;
};

std::optional<Falling> falling_in(const Symbols& symbols, const Polynomial& polynomial,
                                  int counter) {
  Falling parts;
  for (const auto& [monomial, coefficients] : polynomial.terms()) {
    const Polynomial term(monomial, coefficients);
    const auto degree = std::ranges::count(monomial, counter);
    if (degree == 0) {
      parts.rest = parts.rest + term;
      continue;
    }
    // A whole number's higher powers are at least the number.
    if (degree > 1 && symbols.range(term).high > 0) return std::nullopt;
    Monomial others;
    std::ranges::remove_copy(monomial, std::back_inserter(others), counter);
    parts.stride = parts.stride - Polynomial(others, coefficients);
  }
  return parts.stride == 0 ? std::nullopt : std::optional(parts);
}

// The passes k from 0 with k stride <= most, or with 2^k stride <= most.
Passes passes_within(Polynomial most, Polynomial stride, bool logarithmic) {
  const std::int64_t factor =
      std::gcd(most.without_constant().common_factor(), stride.common_factor());
  const auto cancel = [&](std::int64_t c) { return floor_divide(c, factor); };
  most = most.transformed(cancel);
  stride = stride.transformed(cancel);
  return {logarithmic, logarithmic ? most : most + 1, stride};
}

}  // namespace

Induction::Induction(Store& store, const State& entry, const std::vector<int>& carried)
    : store_(store), symbols_(store.symbols), entry_(entry), first_symbol_(symbols_.next()) {
  for (const int reg : carried) {
    if (entry.registers[reg] == nullptr) continue;
    const Polynomial start = entry.registers[reg]->number.within(entry.lanes);
    guesses_[reg] = {.start = start, .nonnegative = store.prover(entry).at_least(start, 0)};
  }
}

Polynomial Induction::value_by(const Guess& guess) {
  const Polynomial pass = Polynomial::symbol(pass_);
  const Polynomial power = Polynomial::symbol(power_);
  if (guess.step) return guess.start + pass * *guess.step;
  const int id =
      symbols_.add({.uniform = guess.uniform, .modest = guess.modest, .spaces = guess.spaces});
  const Polynomial drift = Polynomial::symbol(id) * (probing_ ? 1 : guess.multiple);
  Polynomial value = guess.start + drift;
  std::vector<Polynomial>& facts = symbols_[id].facts;
  if (guess.doubles) facts.push_back(value - power);
  if (guess.halves) facts.push_back(guess.start - value * power);
  if (guess.least_step) facts.push_back(drift - pass * *guess.least_step);
  if (guess.most_step) facts.push_back(pass * *guess.most_step - drift);
  return value;
}

State Induction::head() {
  State head = entry_;
  if (!together_) head.cohort = store_.new_cohort();
  cohort_ = head.cohort;
  pass_ = symbols_.add({.uniform = true, .range = {0, Interval::unbounded}, .modest = true});
  power_ = symbols_.add({.uniform = true, .range = {1, Interval::unbounded}, .modest = true});
  for (auto& [reg, guess] : guesses_) {
    try {
      heads_[reg] = value_by(guess);
    } catch (const TooComplex&) {
      guess = {.multiple = 1, .uniform = false, .modest = false, .spaces = unknown_spaces};
      heads_[reg] = value_by(guess);
    }
    head.registers[reg] = store_.keep(Value{heads_[reg]});
    if (guess.nonnegative) head.facts.push_back(store_.keep(Fact{heads_[reg]}));
  }
  return head;
}

void Induction::propose(Guess& guess, const Polynomial& before, const Polynomial& after,
                        const Prover& prover) const {
  const Polynomial step = after - before;
  if (symbols_.is_older(step, first_symbol_)) guess.step = step;
  guess.multiple = std::gcd(guess.multiple, guess.step ? step.common_factor() : 0);
  if (!symbols_.is_modest(step)) return;
  guess.most_step = prover.most(step);
  if (const auto fall = prover.most(-step)) guess.least_step = -*fall;
  guess.doubles =
      store_.prover(entry_).at_least(guess.start, 1) && prover.at_least(after, before * 2);
  guess.halves = prover.at_least(before, after * 2);
}

void Induction::weaken(Guess& guess, const Polynomial& before, const Polynomial& after,
                       const Prover& prover) const {
  const Polynomial drift = after - guess.start;
  const Polynomial passes = Polynomial::symbol(pass_) + 1;
  const Polynomial power = Polynomial::symbol(power_) * 2;
  guess.nonnegative = guess.nonnegative && prover.at_least(after, 0);
  if (guess.step) {
    if (drift != (passes * *guess.step).within(prover.lanes())) guess.step.reset();
    return;
  }
  guess.multiple = std::gcd(guess.multiple, drift.common_factor());
  guess.uniform &= symbols_.is_uniform(drift);
  // A variable whose steps nothing limits, as in `h = 31 h + 7`, is meant to overflow.
  const auto is_limited = [&](const Polynomial& step) {
    return !prover.upper_bounds(step, first_symbol_).empty();
  };
  guess.modest = guess.modest && symbols_.is_modest(drift) &&
                 (guess.halves ? prover.at_least(after, 0)
                               : is_limited(after - before) && is_limited(before - after));
  guess.spaces |= symbols_.spaces(drift);
  if (guess.least_step && !prover.at_least(drift, passes * *guess.least_step))
    guess.least_step.reset();
  if (guess.most_step && !prover.at_least(passes * *guess.most_step, drift))
    guess.most_step.reset();
  guess.doubles = guess.doubles && prover.at_least(after, power);
  guess.halves = guess.halves && prover.at_least(guess.start, after * power);
}

bool Induction::holds_at(const State& end) {
  const bool probed = std::exchange(probing_, false);
  if (end.lanes == 0) return true;
  const bool were_together = together_;
  together_ &= probed || end.cohort == cohort_;
  const std::map<int, Guess> before = guesses_;
  const Prover prover = store_.prover(end);
  for (auto& [reg, guess] : guesses_) {
    try {
      if (end.registers[reg] == nullptr) throw TooComplex();
      const Polynomial after = end.registers[reg]->number.within(end.lanes);
      const Polynomial start = std::exchange(guess.start, guess.start.within(end.lanes));
      if (probed) {
        propose(guess, heads_[reg].within(end.lanes), after, prover);
      } else {
        weaken(guess, heads_[reg].within(end.lanes), after, prover);
      }
      guess.start = start;
    } catch (const TooComplex&) {
      guess = {.multiple = 1, .uniform = false, .modest = false, .spaces = unknown_spaces};
    }
  }
  return !probed && together_ == were_together && guesses_ == before;
}

void Induction::add_limits(const Polynomial& fact, const Prover& prover,
                           std::vector<Passes>& limits) const {
  for (const Fraction& bound : prover.upper_bounds(fact, power_ + 1)) {
    for (const int counter : {pass_, power_}) {
      const auto parts = falling_in(symbols_, bound.numerator, counter);
      if (!parts) continue;
      // These must hold for all passes at once, so only what held before the loop may be used.
      const Prover outside(symbols_, entry_.facts, prover.lanes());
      for (const Fraction& least : outside.launch_bounds(-parts->stride)) {
        if (symbols_.range(-least.numerator).high <= 0) continue;
        for (const Fraction& most : outside.launch_bounds(parts->rest)) {
          const Passes limit =
              passes_within(most.numerator * least.denominator, -least.numerator * most.denominator,
                            counter == power_);
          if (std::ranges::count(limits, limit) == 0) limits.push_back(limit);
        }
      }
    }
  }
}

std::vector<Passes> Induction::limits(const State& passed, std::size_t first_fact) const {
  if (passed.lanes == 0) return {Passes()};
  std::vector<Passes> limits;
  const Prover prover = store_.prover(passed);
  for (const Fact* fact : passed.facts | std::views::drop(first_fact)) {
    try {
      const Polynomial number = fact->polynomial.within(passed.lanes);
      if (fact->nonzero_bits == 0) {
        add_limits(number, prover, limits);
        if (std::ranges::any_of(guesses_, [](const auto& one) { return one.second.halves; }))
          add_limits(number * Polynomial::symbol(power_), prover, limits);
        continue;
      }
      // A count by ones meets any value, if only after it wraps round.
      const auto parts = falling_in(symbols_, number, pass_);
      if (!parts || (parts->stride != 1 && parts->stride != -1) ||
          number != parts->rest - parts->stride * Polynomial::symbol(pass_)) {
        continue;
      }
      const Polynomial distance = parts->rest * parts->stride;
      if (!symbols_.is_of_launch(distance)) continue;
      const Formula wrapped =
          Formula::of(Formula::Kind::as_unsigned,
                      {symbols_.formula(distance), Formula::of(fact->nonzero_bits)});
      const Interval range = Interval::of(fact->nonzero_bits == 64 ? Type::u64 : Type::u32);
      limits.push_back(
          {.distance = symbols_.fresh({.uniform = true, .range = range, .formula = wrapped})});
    } catch (const TooComplex&) {
      continue;
    }
  }
  return limits;
}

bool Induction::lanes_leave_together(const State& passed, const State& failed,
                                     std::size_t first_fact) const {
  if (passed.facts.size() != first_fact + 1 || failed.facts.size() != first_fact + 1) return false;
  const Fact& fact = *passed.facts.back();
  try {
    // The test must be that one comparison, and nothing more.
    if (fact.polynomial + failed.facts.back()->polynomial != -1) return false;
    const auto parts = falling_in(symbols_, fact.polynomial.within(entry_.lanes), pass_);
    if (fact.nonzero_bits != 0 || !parts || !symbols_.is_uniform(parts->stride)) return false;
    return fact.polynomial.within(entry_.lanes) ==
               parts->rest - parts->stride * Polynomial::symbol(pass_) &&
           symbols_.is_older(parts->rest, first_symbol_) &&
           symbols_.is_older(parts->stride, first_symbol_) &&
           symbols_.spread(parts->rest) <= symbols_.range(parts->stride).low;
  } catch (const TooComplex&) {
    return false;
  }
}

void Induction::release() const {
  for (int id = first_symbol_; id < symbols_.next() && !together_; ++id) {
    if (symbols_[id].formula) continue;
    symbols_[id].uniform = false;
    symbols_[id].spread = symbols_[id].half_spread = Interval::unbounded;
  }
}

}  // namespace reprise::kernel_cost
