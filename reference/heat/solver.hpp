// The effective conductivity by finite volumes: conjugate gradients with a multigrid cycle.
#pragma once

#include <functional>

#include "reference/heat/experiment.hpp"
#include "reference/support/view.hpp"

namespace reprise::heat {

inline constexpr std::int64_t max_solver_voxels = (std::int64_t{1} << 31) - 1024;
// An estimate of the memory that a solve allocates, for each voxel.
inline constexpr double solver_bytes = 80;

struct SolverOptions {
  double tolerance = 1e-5;  // Of k along each axis, relative to it.
  std::array<bool, 3> axes{true, true, true};
  int max_iterations = 2000;  // For each axis.
};

// For each axis that is solved, a mean gradient of -1 K/m along it.
struct Fields {
  View<double, 2> temperature;  // (axes, voxels), in K. NaN in pores.
  View<float, 3> flux;          // (axes, voxels, dimensions), in W/m^2. It may be empty.
};

using Tensor = std::array<std::array<double, 3>, 3>;

struct Solution {
  // How far k[a][b] may be from the exact solution of the finite-volume equations.
  double error(int a, int b) const { return std::sqrt(bound[a] * bound[b]); }

  Tensor k{};                     // In the phases' unit. 0 for axes that were not solved.
  std::array<double, 3> bound{};  // The exact k[a][a] is at most this much lower, and no higher.
  std::array<int, 3> iterations{};
  bool has_converged = true;  // Whether each bound is within the tolerance.
};

// A body as the solver sees it. A bond is a conductance, as a share of the largest.
struct Medium {
  // Throws std::invalid_argument.
  explicit Medium(const Body& body, const SolverOptions& options = {});

  // From a sum of bond * drop * drop over the box to k[a][b]. A drop counts voxels of the mean
  // gradient.
  double to_conductivity(int a, int b) const;
  // From a bond * drop in the field of an axis to the flux, for bonds along x, y and z.
  std::array<double, 3> to_flux(int axis) const;
  // A field that dissipates less than this proves that no path crosses the box.
  double least_dissipation(int axis) const;
  // The walls of a mirror keep their temperatures, so it has no cross terms.
  bool couples(int a, int b) const {
    return a == b || (box.edges[a] == Edge::periodic && box.edges[b] == Edge::periodic);
  }

  Box box;
  SolverOptions options;
  std::vector<int> axes;  // Those that are solved.
  std::vector<Material> materials;
  std::array<double, 3> edges{};    // Of a voxel, in metres.
  std::vector<double> bonds;        // [from][to], along the shortest edge.
  std::array<double, 3> weights{};  // Of a bond along each axis, over that.
  double largest_k = 0;
  double weakest_bond = 1;
};

// The tortuosity factor, as TauFactor defines it: the mean of k over the volume, over the
// effective k. Infinite if no path crosses.
inline double tortuosity(double mean_k, double effective_k) {
  return mean_k / effective_k;
}

// What fields imply, whatever found them.
struct Audit {
  Tensor k{};
  // From the heat that does not balance in each voxel: k[a][a] is too high by at least this.
  std::array<double, 3> least_error{};
  std::int64_t misplaced = 0;  // Pores with a temperature, and other voxels without.
  double flux_error = 0;       // The largest beyond FP64's rounding, over the largest flux.
};

Audit audit(std::span<const std::uint8_t> phases, const Fields& fields, const Medium& medium);

}  // namespace reprise::heat

namespace reprise::reference {

// Takes each voxel's phase, and throws std::invalid_argument. Look at `has_converged`.
heat::Solution solve_conductivity(std::span<const std::uint8_t> phases, const heat::Fields& fields,
                                  const heat::Medium& medium,
                                  const std::function<void(double)>& progress = {});
// The same, if the fields are not wanted.
heat::Solution solve_conductivity(std::span<const std::uint8_t> phases, const heat::Medium& medium);

}  // namespace reprise::reference
