#include "reference/cluster/series.hpp"

#include <algorithm>
#include <cmath>

#include "reference/support/threads.hpp"

namespace reprise::cluster {
namespace {

// More would not sharpen an error bar, and longer blocks are safer.
constexpr std::int64_t enough_blocks = 64;
constexpr std::int64_t few_blocks = 4;

}  // namespace

Series::Series(View<const Tally, 2> tallies, const Ensemble& ensemble, int temperature, double beta)
    : beta_(beta),
      sites_(static_cast<double>(ensemble.lattice.sites())),
      energies_(ensemble.runs),
      squared_orders_(ensemble.runs) {
  const std::int64_t sweeps = tallies.extent(0);
  tallies.require("tallies", {sweeps, ensemble.chains()});
  for (std::int64_t sweep = 0; sweep < sweeps; ++sweep) {
    for (int run = 0; run < ensemble.runs; ++run) {
      const Tally& tally = tallies[sweep][std::int64_t{temperature} * ensemble.runs + run];
      energies_[run].push_back(energy_of(ensemble.model, ensemble.lattice, tally));
      squared_orders_[run].push_back(
          std::max(0.0, squared_order_of(ensemble.model, ensemble.lattice, tally)));
    }
  }
  const Correlation energy = correlation_of(energies_);
  const Correlation order = correlation_of(squared_orders_);
  time_ = energy.time;
  if (energy.block_length > 0 && order.block_length > 0) {
    blocks_per_run_ = std::min(sweeps / std::max(energy.block_length, order.block_length),
                               std::max(few_blocks, enough_blocks / ensemble.runs));
  } else if (ensemble.runs < least_blocks) {
    blocks_per_run_ = std::min((least_blocks + ensemble.runs - 1) / ensemble.runs, sweeps);
    independent_ = false;
  }
}

Rows Series::block_means(const Rows& series, double centre, double power, std::int64_t count) {
  Rows means(series.size());
  const std::int64_t sweeps = std::ssize(series.front());
  const auto of_runs = [&](std::int64_t first_run, std::int64_t end_run) {
    for (std::int64_t run = first_run; run < end_run; ++run) {
      for (std::int64_t block = 0; block < count; ++block) {
        const std::int64_t first = block * sweeps / count;
        const std::int64_t end = (block + 1) * sweeps / count;
        double sum = 0;
        for (std::int64_t i = first; i < end; ++i) sum += std::pow(series[run][i] - centre, power);
        means[run].push_back(sum / static_cast<double>(end - first));
      }
    }
  };
  parallel_ranges(std::ssize(series), 1 + (1 << 15) / (sweeps + 1), of_runs);
  return means;
}

Rows Series::block_moments(double centre, int power) const {
  return block_means(energies_, centre, power, blocks_per_run_);
}

bool Series::is_drifting(double tries) const {
  if (std::ssize(energies_) < least_blocks || std::ssize(energies_[0]) < least_blocks) return false;
  std::vector<double> early;
  std::vector<double> late;
  for (const std::vector<double>& run : block_means(energies_, 0, 1, least_blocks)) {
    early.push_back(run.front());
    late.push_back(mean_of(std::span(run).last(run.size() / 2)).value);
  }
  return differ(mean_of(early), mean_of(late), tries);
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
        return {centre + mean(1),
                beta_ * beta_ * sites_ * (mean(2) - mean(1) * mean(1)),
                mean(3),
                mean(4),
                mean(5),
                mean(5) / (mean(4) * mean(4)),
                beta_ * sites_ * std::max(0.0, mean(4) - mean(3) * mean(3))};
      });
  estimates.insert(estimates.end() - 1, time_);
  // Samples that are all alike say nothing about how rare the others are.
  for (Estimate& estimate : estimates) estimate.error = estimate.error > 0 ? estimate.error : NAN;
  return estimates;
}

}  // namespace reprise::cluster
