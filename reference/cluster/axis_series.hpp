// One temperature's second-moment correlation length and helicity modulus, with their errors.
#pragma once

#include <string>
#include <utility>

#include "reference/cluster/series.hpp"

namespace reprise::cluster {

class AxisSeries {
 public:
  // `tallies` is (measured sweeps, chains, dimensions), and `series` is of the same sweeps.
  AxisSeries(View<const AxisTally, 3> tallies, const Series& series, const Ensemble& ensemble,
             int temperature);

  // `correlation_length` and, for the clock, `helicity_modulus`, along the longest side. If the
  // sides differ, each axis's follow, as in `correlation_length_x`. Axes of one length are
  // averaged, and a side of 1 has neither. A length is NaN if the spins were never unequal along
  // its axis.
  const std::vector<std::pair<std::string, Estimate>>& averages() const { return averages_; }
  // Otherwise the errors are only rough.
  bool has_independent_blocks() const { return independent_; }

 private:
  std::vector<std::pair<std::string, Estimate>> averages_;
  bool independent_ = true;
};

}  // namespace reprise::cluster
