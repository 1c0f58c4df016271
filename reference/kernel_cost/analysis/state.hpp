// What is known at one point of a kernel, for the lanes of one warp that get there.
#pragma once

#include <deque>
#include <vector>

#include "reference/kernel_cost/analysis/prover.hpp"

namespace reprise::kernel_cost {

struct Value {
  // Equal to the register, but for the bits that its type drops. A float is its bits, or a symbol.
  Polynomial number;
  Facts if_true;
  Facts if_false;
};

struct State {
  Mask lanes = 0;  // Those that may be active. With none, the point is never reached.
  // Two states of one cohort have the same active lanes, whichever those are.
  int cohort = 0;
  std::vector<const Value*> registers;  // Null where nothing is known.
  Facts facts;
};

// Owns what the states of one warp point to.
class Store {
 public:
  explicit Store(Symbols& all) : symbols(all) {}

  const Value* keep(Value value) { return &values_.emplace_back(std::move(value)); }
  const Fact* keep(Fact fact) { return &facts_.emplace_back(std::move(fact)); }
  int new_cohort() { return ++cohorts_; }
  Prover prover(const State& state) const { return {symbols, state.facts, state.lanes}; }

  Symbols& symbols;

 private:
  std::deque<Value> values_;
  std::deque<Fact> facts_;
  int cohorts_ = 0;
};

// The state after either. They parted before symbol `first` was made, and are `exclusive` if the
// warp takes one way whole.
State join(Store& store, const State& a, const State& b, bool exclusive, int first);

}  // namespace reprise::kernel_cost
