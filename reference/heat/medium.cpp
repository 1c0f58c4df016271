#include <stdexcept>

#include "reference/heat/solver.hpp"

namespace reprise::heat {
namespace {

// Corrections are FP32. Past this, their rounding in a good conductor outweighs a poor one's heat.
constexpr double most_contrast = 1e12;

}  // namespace

Medium::Medium(const Body& body, const SolverOptions& wanted)
    : box(body.box), options(wanted), materials(steady_materials(body)) {
  if (box.voxels() > max_solver_voxels)
    throw std::invalid_argument("the solver takes under 2^31 voxels; use the walk");
  if (!(options.tolerance > 0)) throw std::invalid_argument("the tolerance must be above 0");
  for (int axis = 0; axis < 3; ++axis) {
    edges[axis] = body.voxel * body.stretch[axis];
    if (!(edges[axis] > 0)) throw std::invalid_argument("a voxel's edges must be above 0");
    if (axis < box.dimensions && options.axes[axis]) axes.push_back(axis);
  }
  if (axes.empty()) throw std::invalid_argument("none of the body's axes is to be solved");

  largest_k = std::ranges::max(materials, {}, &Material::conductivity).conductivity;
  const Conduction conduction{box, materials};
  for (int from = 0; from < std::ssize(materials); ++from) {
    for (int to = 0; to < std::ssize(materials); ++to) {
      bonds.push_back(conduction.bond(from, to) / largest_k);
      if (bonds.back() > 0) weakest_bond = std::min(weakest_bond, bonds.back());
    }
  }
  const auto [shortest, longest] = std::ranges::minmax(std::span(edges).first(box.dimensions));
  for (int axis = 0; axis < box.dimensions; ++axis)
    weights[axis] = std::pow(shortest / edges[axis], 2);
  weakest_bond *= std::pow(shortest / longest, 2);
  if (weakest_bond * most_contrast < 1 - 1e-9) {
    throw std::invalid_argument(
        "the phases' conductivities, times the square of a voxel's aspect, differ by more than "
        "1e12; give the poorest conductor a conductivity of 0");
  }
}

double Medium::to_conductivity(int a, int b) const {
  return largest_k / std::sqrt(weights[a] * weights[b]) / static_cast<double>(box.voxels());
}

std::array<double, 3> Medium::to_flux(int axis) const {
  std::array<double, 3> scales{};
  for (int b = 0; b < box.dimensions; ++b)
    scales[b] = to_conductivity(axis, b) * static_cast<double>(box.voxels());
  return scales;
}

// Such a path drops the box's side over at most one bond a voxel.
double Medium::least_dissipation(int axis) const {
  return std::pow(box.sides[axis], 2) * weakest_bond / static_cast<double>(2 * box.voxels());
}

}  // namespace reprise::heat
