#include "reference/cluster/blocks.hpp"

#include <algorithm>
#include <cmath>

#include "reference/support/threads.hpp"

namespace reprise::cluster {
namespace {

// More would not sharpen an error bar, and longer blocks are safer.
constexpr std::int64_t enough_blocks = 64;
constexpr std::int64_t few_blocks = 4;

}  // namespace

Blocks Blocks::spanning(std::span<const Correlation> correlations, std::int64_t runs,
                        std::int64_t sweeps) {
  const auto [fastest, slowest] = std::ranges::minmax(correlations, {}, &Correlation::block_length);
  if (fastest.block_length > 0)
    return {std::min(sweeps / slowest.block_length, std::max(few_blocks, enough_blocks / runs))};
  if (runs >= least_blocks) return {};
  return {std::min((least_blocks + runs - 1) / runs, sweeps), false};
}

Rows Blocks::means(const Rows& series, double centre, double power) const {
  Rows found(series.size());
  const std::int64_t sweeps = std::ssize(series.front());
  const auto of_runs = [&](std::int64_t first_run, std::int64_t end_run) {
    for (std::int64_t run = first_run; run < end_run; ++run) {
      for (std::int64_t block = 0; block < per_run; ++block) {
        const std::int64_t first = block * sweeps / per_run;
        const std::int64_t end = (block + 1) * sweeps / per_run;
        double sum = 0;
        for (std::int64_t i = first; i < end; ++i) {
          const double value = series[run][i] - centre;
          sum += power == 1 ? value : std::pow(value, power);
        }
        found[run].push_back(sum / static_cast<double>(end - first));
      }
    }
  };
  parallel_ranges(std::ssize(series), 1 + (1 << 15) / (sweeps + 1), of_runs);
  return found;
}

std::vector<Estimate> jackknife_of_means(
    std::span<const Rows> columns,
    const std::function<std::vector<double>(std::span<const double>)>& statistics) {
  Rows blocks;
  for (std::size_t run = 0; run < columns[0].size(); ++run) {
    for (std::size_t block = 0; block < columns[0][run].size(); ++block) {
      auto& row = blocks.emplace_back();
      for (const Rows& column : columns) row.push_back(column[run][block]);
      row.push_back(1);
    }
  }
  return jackknife(blocks, [&](std::span<const double> sums) {
    std::vector<double> means;
    for (const double sum : sums.first(columns.size())) means.push_back(sum / sums.back());
    return statistics(means);
  });
}

void forget_zero_errors(std::span<Estimate> estimates) {
  for (Estimate& estimate : estimates) estimate.error = estimate.error > 0 ? estimate.error : NAN;
}

}  // namespace reprise::cluster
