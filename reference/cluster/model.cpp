#include "reference/cluster/model.hpp"

#include <cmath>
#include <numbers>

namespace reprise::cluster {

using std::numbers::pi;

std::optional<double> critical_beta(const Model& model, int dimensions) {
  const double ising = dimensions == 2 ? std::log1p(std::numbers::sqrt2) / 2 : 0.221654626;
  if (model.kind == Kind::potts && dimensions == 2) return std::log1p(std::sqrt(model.q));
  if (model.q == 2) return model.kind == Kind::potts ? 2 * ising : ising;
  if (model.kind == Kind::potts && model.q == 3) return 0.550565;
  if (model.kind == Kind::clock && model.q == max_states)
    return dimensions == 2 ? 1.1199 : 0.454165;
  return std::nullopt;
}

// Potts models order abruptly above q = 4 in 2D, and from q = 3 in 3D. They do so at a beta of at
// most ln(1 + q^(1/d)), and well past that the ordered start is in the right phase.
bool may_have_two_phases(const Model& model, int dimensions, double beta) {
  return model.kind == Kind::potts && model.q > (dimensions == 2 ? 4 : 2) &&
         beta < 1.05 * std::log1p(std::pow(model.q, 1.0 / dimensions));
}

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

// Each value is a difference of rounded integrals, so a whole period's cancel.
std::vector<std::int32_t> wave_table(const Lattice& lattice) {
  std::vector<std::int32_t> table;
  for (const int side : sides_of(lattice)) {
    const double size = side == 1 ? 0 : mode_factor_one / (2 * std::sin(pi / side));
    const auto integrals = [&](int place) {
      const double angle = 2 * pi * (place % side) / side;
      return std::array{std::llround(size * std::sin(angle)),
                        std::llround(-size * std::cos(angle))};
    };
    for (int place = 0; place < side; ++place) {
      for (const int part : {0, 1})
        table.push_back(
            static_cast<std::int32_t>(integrals(place + 1)[part] - integrals(place)[part]));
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
