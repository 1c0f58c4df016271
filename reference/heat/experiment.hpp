// From a body and what is asked of it, to the walk that answers: its rate, length and scale.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>

#include "reference/heat/model.hpp"

namespace reprise::heat {

// A walk for the conductivity records its positions after each.
inline constexpr std::int64_t windows = 8;

struct Range {
  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double span() const { return high - low; }

  double low = INFINITY;
  double high = -INFINITY;
};

struct Phase {
  // Linear between the temperatures given, and constant beyond them.
  double conductivity_at(double temperature) const;

  std::map<double, double> conductivities;  // By temperature.
  std::optional<double> capacity;           // 1, if no phase has any.
  std::optional<double> label;              // What messages call it, if not its index.
};

// All but the phase of each voxel.
struct Body {
  // At the start and beyond the walls.
  Range temperatures() const;
  // Those at which a k that depends on temperature is given.
  Range tabulated() const;
  double initial_temperature(std::int64_t index, std::uint8_t phase) const;
  // Of each phase: how many temperatures it has, its capacity, and each temperature with its k.
  std::vector<double> properties() const;

  Box box;
  std::vector<Phase> phases;
  double voxel = 1;                        // Its edge, in metres.
  std::array<Face, 6> faces{};             // By direction. They count where the edge is `walls`.
  std::vector<double> initial;             // By phase. Empty for 0.
  std::span<const double> initial_field;   // By voxel, in place of that. The caller keeps it.
  std::array<double, 3> stretch{1, 1, 1};  // A voxel's edges, over `voxel`. A walk needs cubes.
};

struct ConductivityOptions {
  std::int64_t walkers = 4096;
  std::optional<std::int64_t> steps;  // Unset: by the contrast and the box.
  std::uint64_t seed = 0;
};

struct TransientOptions {
  std::int64_t walkers = 1 << 18;
  std::int64_t steps = 2000;
  std::optional<double> time;  // In seconds, in place of the steps.
  std::int64_t frames = 4;
  std::optional<int> bin;               // Unset: for 64 walkers a cell.
  std::optional<std::int64_t> refresh;  // Unset: 8 bin^2.
  std::uint64_t seed = 0;
};

struct Experiment {
  const Box& box() const { return conduction.box; }
  Cells cells() const { return {box(), bin}; }
  Rules rules() const { return {conduction, rate, scale, seed}; }
  // Whether k depends on temperature, so that the walkers depend on each other.
  bool is_coupled() const { return levels.count > 1; }
  std::int64_t steps() const { return frames * frame_steps; }
  double time_step() const { return std::pow(conduction.voxel, 2) / (2 * box().dimensions * rate); }
  double time_of(std::int64_t frame) const {
    return static_cast<double>((frame + 1) * frame_steps) * time_step();
  }
  // By phase.
  std::vector<double> capacities() const;
  // Along each axis, in metres.
  std::array<std::vector<double>, 3> cell_edges() const;

  Body body;
  bool is_transient = false;
  std::int64_t walkers = 0;
  std::uint64_t seed = 0;
  Conduction conduction;
  Levels levels;
  Scale scale;
  double rate = 0;
  double largest_gain = 0;  // Of temperature, from one touch of a face with a flux.
  std::int64_t frames = windows;
  std::int64_t frame_steps = 0;
  std::int64_t refresh = 1;  // Steps between the updates of k. It divides frame_steps.
  int bin = 1;
};

// By phase, for the conductivity. Throws std::invalid_argument.
std::vector<Material> steady_materials(const Body& body);

// Both throw std::invalid_argument. The first is for a periodic or mirrored box.
Experiment plan_conductivity(const Body& body, const ConductivityOptions& options = {});
Experiment plan_transient(const Body& body, const TransientOptions& options = {});

// The walkers' first places and, in a transient, temperatures. Throws std::invalid_argument.
void place_walkers(std::span<const std::uint8_t> phases, std::span<Position> positions,
                   std::span<std::int64_t> carried, const Experiment& experiment);

// Detailed balance keeps the walkers in proportion to heat capacity.
struct Spread {
  double strays = 0;      // Walkers in a pore or past a wall.
  double in_largest = 0;  // Those in the phase with the most heat capacity.
  double share = 0;       // That phase's share of it.
};

Spread spread_of(std::span<const Position> positions, std::span<const std::uint8_t> phases,
                 const Experiment& experiment);

// How many voxels each phase has.
std::array<std::int64_t, 256> count_phases(std::span<const std::uint8_t> phases);

}  // namespace reprise::heat
