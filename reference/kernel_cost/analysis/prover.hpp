// Reasons with inequalities by eliminating symbols, the newest first, as Fourier and Motzkin do.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "reference/kernel_cost/analysis/symbols.hpp"

namespace reprise::kernel_cost {

// It holds in every active lane.
struct Fact {
  Polynomial polynomial;  // At least 0,
  int nonzero_bits = 0;   // or, if this is set, not a multiple of 2 to that power.
};
using Facts = std::vector<const Fact*>;

struct Fraction {
  Polynomial numerator;
  std::int64_t denominator = 1;
};

class Prover {
 public:
  Prover(const Symbols& symbols, const Facts& facts, Mask lanes)
      : symbols_(symbols), facts_(facts), lanes_(lanes) {}

  Mask lanes() const { return lanes_; }

  // False means only that no proof was found.
  bool at_least(const Polynomial& a, const Polynomial& b) const;

  // Upper bounds in the symbols that are older than `first`, or of the launch.
  std::vector<Fraction> upper_bounds(const Polynomial& polynomial, int first) const;
  // Upper bounds that are of the launch, and so the same for all lanes.
  std::vector<Fraction> launch_bounds(const Polynomial& polynomial) const;
  // The least constant upper bound that is found, if it is not huge.
  std::optional<std::int64_t> most(const Polynomial& polynomial) const;

 private:
  struct Search {
    std::function<bool(int)> keeps;
    // Sees each bound on the way, and whether only kept symbols are left. True ends the search.
    std::function<bool(const Fraction&, bool)> accepts;
    int fuel = 60;
  };

  bool relax(const Fraction& bound, Search& search) const;
  std::vector<Polynomial> facts_on(int symbol, const Search& search) const;
  std::optional<Fraction> eliminate(const Fraction& bound, const Monomial& monomial, int symbol,
                                    const Polynomial& fact) const;

  const Symbols& symbols_;
  const Facts& facts_;
  Mask lanes_;
};

}  // namespace reprise::kernel_cost
