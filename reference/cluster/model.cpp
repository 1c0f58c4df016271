#include "reference/cluster/model.hpp"

#include <cmath>
#include <numbers>

namespace reprise::cluster {

using std::numbers::pi;

double energy_of(const Model& model, const Lattice& lattice, const Tally& tally) {
  const double alignment =
      static_cast<double>(tally.alignment) / static_cast<double>(lattice.sites());
  if (model.kind == Kind::ising) return lattice.dimensions - 2 * alignment;
  return model.kind == Kind::potts ? -alignment : -alignment / fixed_point_one;
}

double squared_order_of(const Model& model, const Lattice& lattice, const Tally& tally) {
  const auto sites = static_cast<double>(lattice.sites());
  const auto x = static_cast<double>(tally.x);
  const auto y = static_cast<double>(tally.y);
  if (model.kind == Kind::potts) return (model.q * x / (sites * sites) - 1) / (model.q - 1);
  return (x * x + y * y) / std::pow(sites * fixed_point_one, 2);
}

std::vector<std::int32_t> direction_table(const Model& model) {
  std::vector<std::int32_t> table;
  for (int state = 0; state < model.q; ++state) {
    const double angle = 2 * pi * state / model.q;
    for (const double value : {std::cos(angle), std::sin(angle)}) {
      table.push_back(static_cast<std::int32_t>(std::lround(value * fixed_point_one)));
    }
  }
  return table;
}

std::vector<std::uint32_t> threshold_table(const Model& model, std::span<const double> betas) {
  std::vector<std::uint32_t> table;
  for (const double beta : betas) {
    for (int a = 0; a < model.distances(); ++a) {
      for (int b = 0; b < model.distances(); ++b) {
        const double gap = model.kind == Kind::ising ? 2
                           : model.kind == Kind::potts
                               ? 1
                               : 2 * std::sin(pi * a / model.q) * std::sin(pi * b / model.q);
        table.push_back(lattice::threshold_of(-std::expm1(-beta * gap)));
      }
    }
  }
  return table;
}

}  // namespace reprise::cluster
