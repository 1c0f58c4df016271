// The result of a population annealing: all runs together, at the last temperature.
#pragma once

#include <vector>

#include "reference/anneal/analysis.hpp"
#include "reference/anneal/history.hpp"

namespace reprise::anneal {

// The errors of as many independent samples, from the exact solution. No run has smaller ones,
// though one that has not met a rare event yet may claim to.
struct LeastErrors {
  explicit LeastErrors(const History& history);

  double ln_z = 0;
  double energy = 0;
  double specific_heat = 0;
  bool steps_are_short = false;  // Enough so for a population of this size.
};

// Whether the steps are short enough, and enough families are left for an error.
bool is_in_equilibrium(const History& history, const LeastErrors& least);

struct Summary {
  explicit Summary(const History& history) : Summary(history, LeastErrors(history)) {}
  Summary(const History& history, const LeastErrors& least_errors);

  // Of ln Z, and what the runs' own errors say that it should be.
  Estimate variance_between_runs() const;
  Estimate claimed_variance() const;

  LeastErrors least;
  Row last;  // The weighted average.
  bool in_equilibrium;
  Estimates all;  // Out of equilibrium, the errors are NaN.
  std::vector<Estimates> runs;
  Rows histograms;    // Each run's last.
  Families families;  // The first run's.
};

}  // namespace reprise::anneal
