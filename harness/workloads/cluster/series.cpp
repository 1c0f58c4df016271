#include "harness/workloads/cluster/series.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::harness::cluster_adapter {
namespace {

// More would not sharpen an error bar, and longer blocks are safer.
constexpr std::int64_t enough_blocks = 64;
constexpr std::int64_t few_blocks = 4;

}  // namespace

Series::Series(const Setup& setup, const Array& tallies, std::size_t temperature)
    : beta_(setup.betas[temperature]),
      sites_(static_cast<double>(setup.lattice.sites())),
      energies_(setup.runs),
      squared_orders_(setup.runs) {
  const auto values = tallies.values<std::int64_t>();
  for (std::int64_t sweep = setup.warmup; sweep < setup.steps(); ++sweep) {
    for (int run = 0; run < setup.runs; ++run) {
      const auto sums =
          values.subspan(3 * (sweep * setup.chains() + temperature * setup.runs + run));
      const cluster::Tally tally{sums[0], sums[1], sums[2]};
      energies_[run].push_back(cluster::energy_of(setup.model, setup.lattice, tally));
      squared_orders_[run].push_back(
          std::max(0.0, cluster::squared_order_of(setup.model, setup.lattice, tally)));
    }
  }
  const Correlation energy = correlation_of(energies_);
  const Correlation order = correlation_of(squared_orders_);
  time_ = energy.time;
  if (energy.block_length > 0 && order.block_length > 0) {
    blocks_per_run_ = std::min(setup.sweeps / std::max(energy.block_length, order.block_length),
                               std::max(few_blocks, enough_blocks / setup.runs));
  } else if (setup.runs < least_blocks) {
    blocks_per_run_ = std::min((least_blocks + setup.runs - 1) / setup.runs, setup.sweeps);
    independent_ = false;
  }
}

Rows Series::block_means(const Rows& series, double centre, double power, std::int64_t count) {
  Rows means;
  for (const auto& run : series) {
    auto& row = means.emplace_back();
    for (std::int64_t block = 0; block < count; ++block) {
      const std::int64_t first = block * std::ssize(run) / count;
      const std::int64_t end = (block + 1) * std::ssize(run) / count;
      double sum = 0;
      for (std::int64_t i = first; i < end; ++i) sum += std::pow(run[i] - centre, power);
      row.push_back(sum / static_cast<double>(end - first));
    }
  }
  return means;
}

Rows Series::block_moments(double centre, int power) const {
  return block_means(energies_, centre, power, blocks_per_run_);
}

std::vector<Estimate> Series::averages() const {
  const double centre = energies_[0][0];
  const auto order_moments = [&](double power) {
    return block_means(squared_orders_, 0, power, blocks_per_run_);
  };
  const std::array columns{block_moments(centre, 0), block_moments(centre, 1),
                           block_moments(centre, 2), order_moments(0.5),
                           order_moments(1),         order_moments(2)};
  Rows blocks;
  for (std::size_t run = 0; run < energies_.size(); ++run) {
    for (std::int64_t block = 0; block < blocks_per_run_; ++block) {
      auto& row = blocks.emplace_back();
      for (const Rows& column : columns) row.push_back(column[run][block]);
    }
  }
  std::vector<Estimate> estimates =
      jackknife(blocks, [&](std::span<const double> sums) -> std::vector<double> {
        const auto mean = [&](int column) { return sums[column] / sums[0]; };
        return {centre + mean(1), beta_ * beta_ * sites_ * (mean(2) - mean(1) * mean(1)),
                mean(3),          mean(4),
                mean(5),          mean(5) / (mean(4) * mean(4))};
      });
  estimates.push_back(time_);
  // Samples that are all alike say nothing about how rare the others are.
  for (Estimate& estimate : estimates) estimate.error = estimate.error > 0 ? estimate.error : NAN;
  return estimates;
}

}  // namespace reprise::harness::cluster_adapter
