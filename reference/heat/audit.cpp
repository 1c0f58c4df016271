#include <numeric>

#include "reference/heat/faces.hpp"
#include "reference/support/threads.hpp"

namespace reprise::heat {
namespace {

using std::int64_t;

struct Tally {
  Tensor products{};
  std::array<double, 3> imbalance{};
  double largest_flux = 0;
  double flux_error = 0;
  int64_t misplaced = 0;
};

}  // namespace

// The error is r' A^-1 r, for the inflows r, and A is at most twice its diagonal.
Audit audit(std::span<const std::uint8_t> phases, const Fields& fields, const Medium& medium) {
  constexpr int64_t voxels_a_part = 1 << 14;
  const Box& box = medium.box;
  const VoxelGrid grid = grid_of(medium, phases.data(), medium.bonds.data());
  const Tensor to_flux{medium.to_flux(0), medium.to_flux(1), medium.to_flux(2)};
  // Of the temperatures, across the best bond.
  const auto rounding = [&](int a, int b) {
    return 0x1p-50 * box.sides[a] * to_flux[a][b] * medium.weights[b];
  };
  std::vector<Tally> parts((box.voxels() + voxels_a_part - 1) / voxels_a_part);
  parallel_ranges(box.voxels(), voxels_a_part, [&](int64_t first, int64_t end) {
    Tally tally;
    std::array<reference::Faces, 3> faces;
    reference::for_each_voxel(box, first, end, [&](int64_t voxel, const Position& at) {
      for (int64_t i = 0; i < std::ssize(medium.axes); ++i) {
        const int a = medium.axes[i];
        faces[i] = {grid, field_of(medium, fields, i), voxel, at};
        const bool is_pore = medium.materials[phases[voxel]].conductivity == 0;
        tally.misplaced += std::isfinite(fields.temperature[i][voxel]) == is_pore ? 1 : 0;
        for (int64_t j = 0; j <= i; ++j)
          tally.products[a][medium.axes[j]] += faces[i].product(faces[j]);
        const double bonds = std::accumulate(faces[i].bonds.begin(), faces[i].bonds.end(), 0.0);
        if (bonds > 0) tally.imbalance[a] += faces[i].inflow() * faces[i].inflow() / (2 * bonds);
        for (int b = 0; fields.flux.size() > 0 && b < box.dimensions; ++b) {
          const double flux = to_flux[a][b] * faces[i].mean_flow(b);
          const double error = std::abs(fields.flux[i][voxel * box.dimensions + b] - flux);
          tally.largest_flux = std::max(tally.largest_flux, std::abs(flux));
          tally.flux_error =
              std::isnan(error) ? INFINITY : std::max(tally.flux_error, error - rounding(a, b));
        }
      }
    });
    parts[first / voxels_a_part] = tally;
  });

  Audit found;
  const double largest_flux = std::ranges::max(parts, {}, &Tally::largest_flux).largest_flux;
  for (const Tally& part : parts) {
    if (part.flux_error > 0)
      found.flux_error = std::max(found.flux_error, part.flux_error / largest_flux);
    found.misplaced += part.misplaced;
    for (const int a : medium.axes) {
      found.least_error[a] += part.imbalance[a] * medium.to_conductivity(a, a);
      for (const int b : medium.axes) {
        if (medium.couples(a, b))
          found.k[a][b] +=
              part.products[std::max(a, b)][std::min(a, b)] * medium.to_conductivity(a, b);
      }
    }
  }
  return found;
}

}  // namespace reprise::heat
