// What one instruction does to what is known.
#pragma once

#include <initializer_list>
#include <vector>

#include "reference/kernel_cost/analysis/state.hpp"

namespace reprise::kernel_cost {

class Arithmetic {
 public:
  Arithmetic(Store& store, const State& state)
      : store_(store), symbols_(store.symbols), prover_(store.prover(state)) {}

  // Of a statement for which is_computed() holds.
  Value compute(const Statement& statement, const Value& a, const Value& b);
  Polynomial unknown(Type type, bool uniform);

 private:
  using Kind = Formula::Kind;

  Value compute_integers(const Statement& statement, const Value& a, const Value& b);
  Polynomial exact(const Polynomial& number, Type type);
  bool is_exact(const Polynomial& number, Type type) const;
  Polynomial widened(const Polynomial& number, Type from);
  Polynomial quotient(const Polynomial& a, std::int64_t divisor, bool rounds_down);
  Polynomial remainder(const Polynomial& a, std::int64_t divisor, bool rounds_down);
  Polynomial division(Op op, const Polynomial& a, const Polynomial& b, Type type);
  Polynomial shift(Op op, const Polynomial& a, const Polynomial& b, Type type);
  std::optional<Polynomial> within_warp(Op op, const Polynomial& a, const Polynomial& b);
  Polynomial bitwise(Op op, const Polynomial& a, const Polynomial& b, Type type);
  Polynomial extreme(Op op, const Polynomial& a, const Polynomial& b);
  Value negation(const Value& truth, bool negates);
  Value at_least_zero(const Polynomial& margin, bool proven);
  Value different(const Polynomial& a, const Polynomial& b, Type type);
  Polynomial truth(Mask surely, Mask surely_not, bool uniform);

  // A new symbol for a function of the operands. `kind` is that function, if a formula can say it.
  int derive(std::initializer_list<Polynomial> operands, Interval range, std::optional<Kind> kind);
  // A symbol of the launch is shared by all paths, so what is said of it must hold on all.
  bool nonnegative(const Polynomial& number) const;

  Store& store_;
  Symbols& symbols_;
  Prover prover_;
};

}  // namespace reprise::kernel_cost
