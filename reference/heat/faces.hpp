// The heat that a field drives through the faces of a voxel, on the CPU.
#pragma once

#include "reference/heat/grid.hpp"

namespace reprise::reference {

// Calls visit(voxel, its x, y and z) for a range of voxels.
template <class Visit>
void for_each_voxel(const heat::Box& box, std::int64_t first, std::int64_t end, Visit&& visit) {
  heat::Position at{};
  for (int axis = 0; axis < 3; ++axis)
    at[axis] = static_cast<int>(first / box.stride(axis) % box.sides[axis]);
  for (std::int64_t voxel = first; voxel < end; ++voxel) {
    visit(voxel, at);
    for (int axis = 0; axis < 3 && ++at[axis] == box.sides[axis]; ++axis) at[axis] = 0;
  }
}

// By direction. Each drop is along its axis, and not outwards.
struct Faces {
  Faces() = default;
  Faces(const heat::VoxelGrid& grid, const heat::Field& field, std::int64_t voxel,
        const heat::Position& at) {
    const heat::Box& box = grid.box;
    const double* from_here = grid.bonds + std::int64_t{grid.phases[voxel]} * grid.labels;
    if (from_here[grid.phases[voxel]] == 0) return;
    const double here = field.temperature[voxel];
    const double per_edge = 1 / field.edge;
#pragma GCC unroll 6
    for (int direction = 0; direction < 6; ++direction) {
      const int axis = direction / 2;
      const int sign = direction % 2 == 0 ? -1 : 1;
      std::int64_t other = voxel + sign * box.stride(axis);
      double bond = grid.weights[axis];
      double there = 0;
      if (at[axis] != (sign < 0 ? 0 : box.sides[axis] - 1)) {
        there = field.temperature[other];
      } else {
        // The box's length is its drop in temperature, down to 0 at the upper face.
        const double length = axis == field.axis ? box.sides[axis] * field.edge : 0;
        if (box.edges[axis] == heat::Edge::periodic) {
          other -= sign * box.sides[axis] * box.stride(axis);
          there = field.temperature[other] - sign * length;
        } else {
          other = voxel;
          there = sign < 0 ? length : 0;
          bond *= axis == field.axis ? 2 : 0;
          shares[direction] = 1;
        }
      }
      bonds[direction] = bond * from_here[grid.phases[other]];
      drops[direction] = bonds[direction] > 0 ? sign * (here - there) * per_edge : 0;
    }
  }

  double flow(int direction) const { return bonds[direction] * drops[direction]; }
  double mean_flow(int axis) const { return (flow(2 * axis) + flow(2 * axis + 1)) / 2; }
  double inflow() const { return flow(0) - flow(1) + (flow(2) - flow(3)) + (flow(4) - flow(5)); }
  // With itself, the voxel's share of the dissipation.
  double product(const Faces& other) const {
    double sum = 0;
    for (int i = 0; i < 6; ++i) sum += shares[i] * flow(i) * other.drops[i];
    return sum;
  }

  std::array<double, 6> bonds{};
  std::array<double, 6> drops{};
  std::array<double, 6> shares{0.5, 0.5, 0.5, 0.5, 0.5, 0.5};  // A bond to a wall has one owner.
};

}  // namespace reprise::reference
