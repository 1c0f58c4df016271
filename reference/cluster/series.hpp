// One temperature's averages, with errors that allow for the correlation between sweeps.
#pragma once

#include <array>

#include "reference/cluster/model.hpp"
#include "reference/support/estimate.hpp"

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
  double autocorrelation_time() const { return time_.value; }

  // Otherwise the errors are only rough.
  bool has_independent_blocks() const { return independent_; }
  // (runs, blocks): the block means of (energy - centre)^power.
  Rows block_moments(double centre, int power) const;
  // Whether the energy of the first eighth of the sweeps differs from that of the last half, by
  // more than chance would make it once in `tries`. It takes many runs to tell.
  bool is_drifting(double tries) const;

 private:
  static Rows block_means(const Rows& series, double centre, double power, std::int64_t count);

  double beta_;
  double sites_;
  Rows energies_;  // (runs, sweeps)
  Rows squared_orders_;
  Estimate time_;
  std::int64_t blocks_per_run_ = 1;
  bool independent_ = true;
};

}  // namespace reprise::cluster
