#include "reference/cluster/series.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::cluster {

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
  correlations_ = {correlation_of(energies_), correlation_of(squared_orders_)};
  blocks_ = Blocks::spanning(correlations_, ensemble.runs, sweeps);
}

Rows Series::block_moments(double centre, int power) const {
  return blocks_.means(energies_, centre, power);
}

bool Series::is_drifting(double tries) const {
  if (std::ssize(energies_) < least_blocks || std::ssize(energies_[0]) < least_blocks) return false;
  std::vector<double> early;
  std::vector<double> late;
  for (const std::vector<double>& run : Blocks{least_blocks}.means(energies_)) {
    early.push_back(run.front());
    late.push_back(mean_of(std::span(run).last(run.size() / 2)).value);
  }
  return differ(mean_of(early), mean_of(late), tries);
}

std::vector<Estimate> Series::averages() const {
  const double centre = energies_[0][0];
  const std::array columns{block_moments(centre, 1), block_moments(centre, 2),
                           blocks_.means(squared_orders_, 0, 0.5), blocks_.means(squared_orders_),
                           blocks_.means(squared_orders_, 0, 2)};
  std::vector<Estimate> estimates =
      jackknife_of_means(columns, [&](std::span<const double> means) -> std::vector<double> {
        const auto [e, e2, m, m2, m4] =
            std::array{means[0], means[1], means[2], means[3], means[4]};
        return {centre + e,     beta_ * beta_ * sites_ * (e2 - e * e),     m, m2, m4,
                m4 / (m2 * m2), beta_ * sites_ * std::max(0.0, m2 - m * m)};
      });
  estimates.insert(estimates.end() - 1, correlations_[0].time);
  forget_zero_errors(estimates);
  return estimates;
}

}  // namespace reprise::cluster
