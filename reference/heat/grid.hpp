// The solver's voxels and fields in a processor's memory, and the steps that lay them out.
#pragma once

#include <limits>

#include "reference/heat/aggregation.hpp"
#include "reference/heat/solver.hpp"

namespace reprise::heat {

// A Medium and its voxels, in the processor's memory.
struct VoxelGrid {
  constexpr double own_bond(int voxel) const {
    return bonds[std::int64_t{phases[voxel]} * (labels + 1)];
  }

  Box box;
  const std::uint8_t* phases = nullptr;
  const double* bonds = nullptr;
  int labels = 0;
  std::array<double, 3> weights{};
  VoxelNetwork network;
};

struct Field {
  double* temperature = nullptr;
  int axis = 0;
  double edge = 1;  // The mean drop from one voxel to the next.
};

inline VoxelGrid grid_of(const Medium& medium, const std::uint8_t* phases, const double* bonds) {
  return {medium.box, phases, bonds, static_cast<int>(medium.materials.size()), medium.weights};
}

inline Field field_of(const Medium& medium, const Fields& fields, std::int64_t index) {
  const int axis = medium.axes[index];
  return {fields.temperature[index].data(), axis, medium.edges[axis]};
}

namespace search {

struct CountStrangers {
  constexpr double operator()(int voxel) const { return grid.phases[voxel] >= grid.labels ? 1 : 0; }
  VoxelGrid grid;
};

struct LayBonds {
  constexpr void operator()(int voxel) const {
    const VoxelNetwork& network = grid.network;
    const double* bonds = grid.bonds + std::int64_t{grid.phases[voxel]} * grid.labels;
    int faces = 0;
    for (int axis = 0, rest = voxel; axis < 3; rest /= grid.box.sides[axis++]) {
      const int at = rest % grid.box.sides[axis];
      const bool is_last = at == grid.box.sides[axis] - 1;
      faces |= ((at == 0 ? 1 : 0) | (is_last ? 2 : 0)) << 2 * axis;
      const int next = is_last ? voxel - network.spans[axis] : voxel + network.strides[axis];
      const bool is_cut = next == voxel || (is_last && grid.box.edges[axis] == Edge::mirror);
      network.upwards[axis][voxel] =
          is_cut ? 0 : static_cast<float>(grid.weights[axis] * bonds[grid.phases[next]]);
    }
    network.faces[voxel] = static_cast<std::uint8_t>(faces);
  }
  VoxelGrid grid;
};

// A mirror across the gradient keeps its temperature, half a voxel away.
struct LayGround {
  constexpr void operator()(int voxel) const {
    double walls = 0;
    for (int direction = 0; direction < 6; ++direction) {
      const int axis = direction / 2;
      if (axes[axis] && grid.box.edges[axis] == Edge::mirror &&
          grid.network.is_on_face(voxel, direction))
        walls += 2 * grid.weights[axis];
    }
    ground[voxel] = static_cast<float>(walls * grid.own_bond(voxel));
  }
  VoxelGrid grid;
  std::array<bool, 3> axes;
  float* ground;
};

// A uniform gradient.
struct Begin {
  constexpr void operator()(int voxel) const {
    const int side = grid.box.sides[field.axis];
    const int at = voxel / grid.network.strides[field.axis] % side;
    field.temperature[voxel] = grid.own_bond(voxel) > 0 ? (side - at - 0.5) * field.edge
                                                        : std::numeric_limits<double>::quiet_NaN();
  }
  VoxelGrid grid;
  Field field;
};

}  // namespace search
}  // namespace reprise::heat
