// Conduction in a box of voxels, and the tables that make a random walk of it. Each walker stands
// for an equal share of the heat capacity, and carries a temperature.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "reference/lattice/stream.hpp"

namespace reprise::heat {

// A label is a byte, and one more stands for what lies outside the walls.
inline constexpr int max_labels = 255;
inline constexpr std::int64_t max_steps = 2'000'000'000;
inline constexpr std::int64_t max_walkers = std::int64_t{1} << 32;

// Attempt t of walker w takes word t % 4 of the draw (w, t / 4, 0, 0). In the word's product with
// 2d, the high half is the direction: -x, +x, -y and so on. The low half meets a threshold.
inline constexpr const char* stream_name = "philox4x32-7/heat/1";

// Along x, y and z. It is never wrapped, so it also gives the displacement.
using Position = std::array<std::int32_t, 3>;

enum class Edge { periodic, mirror, walls };

// x runs fastest in memory. In 2D, z has one voxel.
struct Box {
  int dimensions = 3;
  std::array<int, 3> sides{1, 1, 1};
  std::array<Edge, 3> edges{};

  constexpr std::int64_t voxels() const { return std::int64_t{sides[0]} * sides[1] * sides[2]; }
  constexpr std::int64_t stride(int axis) const {
    return axis == 0 ? 1 : std::int64_t{sides[0]} * (axis == 1 ? 1 : sides[1]);
  }
  constexpr int period(int axis) const {
    return sides[axis] * (edges[axis] == Edge::mirror ? 2 : 1);
  }
  constexpr bool has_walls() const {
    return edges[0] == Edge::walls || edges[1] == Edge::walls || edges[2] == Edge::walls;
  }
};

// The cubes of voxels over which temperatures are averaged. The last along an axis may be smaller.
struct Cells {
  constexpr Cells(const Box& box, int voxels_a_side) : bin(voxels_a_side) {
    for (int axis = 0; axis < 3; ++axis) sides[axis] = (box.sides[axis] + bin - 1) / bin;
  }
  constexpr std::int64_t count() const { return std::int64_t{sides[0]} * sides[1] * sides[2]; }

  int bin;
  std::array<int, 3> sides{};
};

// A pore has neither property, and holds no walkers.
struct Material {
  double conductivity = 0;  // W/(m K)
  double capacity = 0;      // J/(m^3 K)
};

struct Face {
  enum class Kind { insulated, fixed, flux, convective };
  Kind kind = Kind::insulated;
  double temperature = 0;  // Of the wall, or of the fluid beyond it.
  double flux = 0;         // Inwards, in W/m^2.
  double transfer = 0;     // W/(m^2 K)
};

struct Conduction {
  Box box;
  std::vector<Material> materials;  // By label.
  std::array<Face, 6> faces{};      // By direction. They count where the edge is `walls`.
  double voxel = 1;                 // Its edge, in metres.

  double bond(int from, int to) const;
  double wall_bond(int label, int direction) const;
  // The largest bond over capacity. A step at a rate A takes the time voxel^2 / (2 d A).
  double least_rate() const;
};

// A carried integer c is the temperature origin + unit c, so sums do not depend on their order.
// The unit is a power of two.
struct Scale {
  double origin = 0;
  double unit = 1;

  std::int64_t carried(double temperature) const;
};

// Where k depends on temperature, a voxel's label is phase * count + its cell's level.
struct Levels {
  int count = 1;
  std::int64_t lowest = 0;  // As carried.
  std::int64_t width = 1;
};

// A walker that tries to leave stays where it is. Below the threshold, the wall changes what it
// carries.
struct WallRule {
  std::uint32_t threshold = 0;
  bool adds = false;  // Else the value takes its place.
  std::int64_t value = 0;
};

struct Rules {
  // Throws std::invalid_argument if `rate` is below the least.
  Rules(const Conduction& conduction, double rate, const Scale& scale, std::uint64_t seed);

  Box box;
  int labels;
  std::vector<std::uint32_t> thresholds;  // [from][to]
  std::vector<WallRule> walls;            // [label][6 directions]
  std::vector<std::uint32_t> ceilings;    // A label's largest threshold, those of the walls too.
  lattice::Stream stream;
};

}  // namespace reprise::heat
