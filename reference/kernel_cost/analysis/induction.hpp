// The invariant of a loop: each variable at the head of pass k, guessed and then checked.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "reference/kernel_cost/analysis/cost_tree.hpp"
#include "reference/kernel_cost/analysis/state.hpp"

namespace reprise::kernel_cost {

class Induction {
 public:
  // `carried` are the registers that one pass leaves to the next.
  Induction(Store& store, const State& entry, const std::vector<int>& carried);

  // The state at the head of any pass, by the present guesses, in new symbols.
  State head();
  // Whether the guesses hold again at the end of that pass. Otherwise they are changed, and after
  // the first time only weakened.
  bool holds_at(const State& end);

  // From what holds just after a test: its facts from number `first_fact` on.
  std::vector<Passes> limits(const State& passed, std::size_t first_fact) const;
  // Whether the lanes fail that test within one pass of each other.
  bool lanes_leave_together(const State& passed, const State& failed, std::size_t first_fact) const;
  // Once the loop is over, lanes that left apart have been through different passes.
  void release() const;

 private:
  // The variable is `start` plus `k step`, or else plus a drift of which the rest is known.
  struct Guess {
    Polynomial start;
    std::optional<Polynomial> step;
    std::int64_t multiple = array_alignment;
    bool uniform = true;
    bool modest = true;
    unsigned spaces = 0;
    bool nonnegative = false;
    std::optional<std::int64_t> least_step;
    std::optional<std::int64_t> most_step;
    bool doubles = false;  // It is at least 2^k.
    bool halves = false;   // It is at most start / 2^k.

    bool operator==(const Guess&) const = default;
  };

  Polynomial value_by(const Guess& guess);
  void propose(Guess& guess, const Polynomial& before, const Polynomial& after,
               const Prover& prover) const;
  void weaken(Guess& guess, const Polynomial& before, const Polynomial& after,
              const Prover& prover) const;
  void add_limits(const Polynomial& fact, const Prover& prover, std::vector<Passes>& limits) const;

  Store& store_;
  Symbols& symbols_;
  const State& entry_;
  std::map<int, Guess> guesses_;
  std::map<int, Polynomial> heads_;
  int first_symbol_;
  bool probing_ = true;
  bool together_ = true;  // No lane leaves before the others.
  int cohort_ = 0;
  int pass_ = 0;   // The symbol k.
  int power_ = 0;  // The symbol 2^k.
};

}  // namespace reprise::kernel_cost
