// One temperature's averages, with errors that allow for the correlation between sweeps.
#pragma once

#include <array>

#include "reference/cluster/blocks.hpp"
#include "reference/cluster/model.hpp"

namespace reprise::cluster {

class Series {
 public:
  static constexpr std::array names{
      "energy",       "specific_heat",        "abs_m",         "m2", "m4",
      "moment_ratio", "autocorrelation_time", "susceptibility"};

  // `tallies` is (measured sweeps, chains), as swendsen_wang writes them.
  Series(View<const Tally, 2> tallies, const Ensemble& ensemble, int temperature, double beta);

  // In the order of `names`.
  std::vector<Estimate> averages() const;
  // The energy's, integrated, in sweeps.
  double autocorrelation_time() const { return correlations_[0].time.value; }

  // Otherwise the errors are only rough.
  bool has_independent_blocks() const { return blocks_.are_independent; }
  // (runs, blocks): the block means of (energy - centre)^power.
  Rows block_moments(double centre, int power) const;
  // Whether the energy of the first eighth of the sweeps differs from that of the last half, by
  // more than chance would make it once in `tries`. It takes many runs to tell.
  bool is_drifting(double tries) const;

 private:
  friend class AxisSeries;

  double beta_;
  double sites_;
  Rows energies_;  // (runs, sweeps)
  Rows squared_orders_;
  std::array<Correlation, 2> correlations_;  // Of those two.
  Blocks blocks_;
};

}  // namespace reprise::cluster
