// Each run's sweeps, cut into blocks whose means are nearly independent.
#pragma once

#include "reference/support/estimate.hpp"

namespace reprise::cluster {

struct Blocks {
  // Long enough for each of the series that have these correlations, if the sweeps allow.
  static Blocks spanning(std::span<const Correlation> correlations, std::int64_t runs,
                         std::int64_t sweeps);

  // (runs, blocks): the means of (series - centre)^power, from (runs, sweeps).
  Rows means(const Rows& series, double centre = 0, double power = 1) const;

  std::int64_t per_run = 1;
  bool are_independent = true;  // Otherwise errors are only rough.
};

// `statistics` maps each column's mean to values. A column is what Blocks::means gives.
std::vector<Estimate> jackknife_of_means(
    std::span<const Rows> columns,
    const std::function<std::vector<double>(std::span<const double>)>& statistics);

// Samples that are all alike say nothing about how rare the others are, so such errors become NaN.
void forget_zero_errors(std::span<Estimate> estimates);

}  // namespace reprise::cluster
