#include "reference/muca/density.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "reference/lattice/spectrum.hpp"

namespace reprise::muca {
namespace {

// ln g = ln H - ln w + constant, with sum g = 2^N.
std::vector<double> estimate_ln_g(std::span<const double> histogram,
                                  std::span<const float> ln_weights) {
  std::vector<double> ln_g(histogram.size());
  for (std::size_t level = 0; level < ln_g.size(); ++level)
    ln_g[level] = std::log(histogram[level]) - ln_weights[level];
  const double shift =
      static_cast<double>(ln_g.size() - 1) * std::numbers::ln2 - lattice::log_sum_exp(ln_g);
  for (double& value : ln_g) value += shift;
  return ln_g;
}

}  // namespace

std::vector<double> Density::ln_g() const {
  return estimate_ln_g(column_sums(blocks), ln_weights);
}

std::vector<Estimate> Density::ln_g_with_errors() const {
  return jackknife(blocks, [&](std::span<const double> histogram) {
    return estimate_ln_g(histogram, ln_weights);
  });
}

std::vector<std::array<Estimate, 3>> Density::thermodynamics(std::span<const double> betas) const {
  const std::vector<Estimate> all = jackknife(blocks, [&](std::span<const double> histogram) {
    const std::vector<double> estimated = estimate_ln_g(histogram, ln_weights);
    std::vector<double> values;
    for (const double beta : betas) {
      const lattice::Thermodynamics found = lattice::thermodynamics_of(lattice, estimated, beta);
      values.insert(values.end(), {found.ln_z, found.energy, found.specific_heat});
    }
    return values;
  });
  std::vector<std::array<Estimate, 3>> by_beta(betas.size());
  for (std::size_t i = 0; i < all.size(); ++i) by_beta[i / 3][i % 3] = all[i];
  return by_beta;
}

Density density_of(const Settings& settings, const Result& result) {
  if (!result.converged) throw std::invalid_argument("the weights have not converged");
  Density density{settings.lattice(), {}, result.ln_weights};
  const auto add = [&](const Histogram& counts) {
    density.blocks.emplace_back(counts.begin(), counts.end());
  };
  for (const Histogram& block : result.blocks) add(block);
  if (result.blocks.empty()) add(result.iterations.back().histogram);
  return density;
}

}  // namespace reprise::muca
