// Histograms from independent runs, made ready for a test.
#pragma once

#include <cstddef>
#include <vector>

#include "reference/support/estimate.hpp"

namespace reprise::harness {

// Each run's histogram as shares of its total, over ranges of bins. A single row is exact.
struct Profile {
  Rows shares;

  Estimate share(std::size_t range) const;
};

// Where each range ends. Neighbouring bins merge until their counts are steady enough, in every
// run of both sides, to be taken as normal.
std::vector<std::size_t> steady_ranges(const Rows& got, const Rows& expected);

Profile profile_of(const Rows& histograms, const std::vector<std::size_t>& range_ends);

// Hotelling's T^2: the chi-square of the difference between the means, with the correlations
// between ranges taken from the runs.
struct Distance {
  double squared = 0;
  int dimensions = 0;
};
Distance distance_between(const Profile& got, const Profile& expected);

}  // namespace reprise::harness
