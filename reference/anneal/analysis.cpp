#include "reference/anneal/analysis.hpp"

#include <algorithm>
#include <cmath>

#include "reference/lattice/spectrum.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::anneal {

// g(E) = H(E) / sum_i R_i exp(beta_i F_i - beta_i E)
std::vector<double> reweight_histograms(const lattice::Lattice& lattice, const Table& table,
                                        std::span<const double> histogram, int passes) {
  const auto sites = static_cast<double>(lattice.sites());
  std::vector<double> ln_g(lattice.levels(), -INFINITY);
  std::vector<double> offsets(table.size());
  std::vector<double> terms(table.size());
  for (int pass = 0; pass < passes; ++pass) {
    std::ranges::transform(table, offsets.begin(), [&](const Row& row) {
      const double beta_f =
          pass == 0 ? row.beta_f : -lattice::thermodynamics_of(lattice, ln_g, row.beta).ln_z;
      return std::log(row.replicas) + sites * beta_f;
    });
    for (std::int64_t k = 0; k < lattice.levels(); ++k) {
      if (histogram[k] == 0) continue;
      for (std::size_t i = 0; i < table.size(); ++i) {
        terms[i] = offsets[i] - table[i].beta * static_cast<double>(lattice.energy_of(k));
      }
      ln_g[k] = std::log(histogram[k]) - lattice::log_sum_exp(terms);
    }
  }
  return ln_g;
}

std::vector<double> run_weights(const Settings& settings, std::span<const Table> runs,
                                std::size_t step) {
  std::vector<double> weights;
  for (const Table& table : runs) {
    double ln_weight = -table[step].beta_f * static_cast<double>(settings.lattice().sites());
    for (std::size_t i = 1; i <= step; ++i)
      ln_weight += std::log(table[i].replicas / static_cast<double>(settings.replicas));
    weights.push_back(ln_weight);
  }
  const double ln_total = lattice::log_sum_exp(weights);
  for (double& weight : weights) weight = std::exp(weight - ln_total);
  return weights;
}

Table weighted_average(const Settings& settings, std::span<const Table> runs) {
  if (runs.size() == 1) return runs.front();
  const auto sites = static_cast<double>(settings.lattice().sites());
  Table average;
  for (std::size_t step = 0; step < runs.front().size(); ++step) {
    const std::vector<double> weights = run_weights(settings, runs, step);
    Row mean{.beta = runs.front()[step].beta};
    std::vector<double> ln_z;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const Row& row = runs[run][step];
      for (double Row::* column :
           {&Row::energy, &Row::specific_heat, &Row::abs_m, &Row::m2, &Row::m4}) {
        mean.*column += weights[run] * (row.*column);
      }
      mean.replicas += row.replicas;
      ln_z.push_back(-row.beta_f * sites);
    }
    // The runs' means differ too, which is part of the variance of the energy.
    for (std::size_t run = 0; run < runs.size(); ++run) {
      mean.specific_heat +=
          weights[run] * sites * std::pow(mean.beta * (runs[run][step].energy - mean.energy), 2);
    }
    mean.beta_f = (std::log(static_cast<double>(runs.size())) - lattice::log_sum_exp(ln_z)) / sites;
    mean.entropy = mean.beta * mean.energy - mean.beta_f;
    mean.ln_q = step == 0 ? 0 : (average.back().beta_f - mean.beta_f) * sites;
    average.push_back(mean);
  }
  return average;
}

Families families_of(std::span<const std::int32_t> founders) {
  const auto replicas = static_cast<double>(founders.size());
  Families families;
  double entropy = 0;
  for (auto first = founders.begin(); first != founders.end(); ++families.count) {
    const auto end =
        std::find_if(first, founders.end(), [&](auto founder) { return founder != *first; });
    const double share = static_cast<double>(end - first) / replicas;
    families.mean_square_size += replicas * share * share;
    entropy -= share * std::log(share);
    first = end;
  }
  families.entropic_size = replicas * std::exp(-entropy);
  return families;
}

// Relatives lie side by side, so the means of long stretches of slots are independent.
double effective_size(std::span<const std::int32_t> levels) {
  constexpr std::size_t max_blocks = 100;
  const std::vector<double> values(levels.begin(), levels.end());
  const std::size_t count = std::min(max_blocks, values.size());
  std::vector<double> means;
  for (std::size_t block = 0; block < count; ++block) {
    const std::size_t first = block * values.size() / count;
    means.push_back(
        mean_of(std::span(values).subspan(first, (block + 1) * values.size() / count - first))
            .value);
  }
  return variance_of(values).value / std::pow(mean_of(means).error, 2);
}

}  // namespace reprise::anneal
