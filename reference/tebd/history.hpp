// The observables of an evolution against time, and the exact values to hold them to.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reference/tebd/evolution.hpp"

namespace reprise::tebd {

using Column = double Reading::*;

// A row for the start, and one for each later measurement: see Evolution::time_of_row.
struct History {
  std::int64_t rows() const { return std::ssize(readings) / sets; }
  const Reading& at(std::int64_t row, std::int64_t set) const { return readings[row * sets + set]; }
  const Reading& last(std::int64_t set) const { return at(rows() - 1, set); }
  // Of a chain's sites.
  std::span<const Spin> spins_at(std::int64_t row, std::int64_t set) const;
  double total_sz(std::int64_t row, std::int64_t set) const;
  // (rows, sets)
  std::vector<double> column(Column column) const;
  bool is_finite() const;

  // What is left of a change, if it goes on shrinking as it did in the last two fifths of the run.
  // That needs six rows.
  double remainder(std::int64_t set, Column column) const;

  std::int64_t sets = 1;
  std::vector<Reading> readings;  // (rows, sets)
  std::vector<Spin> spins;        // (rows, sets, sites), for a chain.
};

// Of a finished run on the host. A square is contracted here unless the run did that, or gives NaN
// if it is not finite or its weights are not normalised.
template <class T>
History history_of(const Run<T>& run, const Evolution& evolution);

// In imaginary time a chain's stored Schmidt values are off by order dt. This replaces the last
// row's entropy, for the first `sets`, with that of a contraction of the final state.
template <class T>
void refine_entropy(History& history, const Run<T>& run, const Evolution& evolution,
                    std::int64_t sets);

// Each bond's sum of squared weights, which is one. NaN where an SVD has failed.
std::vector<double> norms_of(std::span<const double> weights, std::span<const Loss> losses);

// Where it is known, and the evolution is in imaginary time.
std::optional<double> ground_energy(const Evolution& evolution, std::int64_t set);

// The end of a chain's circuit with nothing dropped, if that takes no more than about a second.
// `noise` is as for evolve_state_vector.
std::optional<Reading> untruncated(const Evolution& evolution, std::int64_t set, double noise = 0);

}  // namespace reprise::tebd
