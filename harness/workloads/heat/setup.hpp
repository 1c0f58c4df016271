// One case of heat conduction: its parameters and its arrays.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/heat/volume.hpp"

namespace reprise::harness::heat_adapter {

inline constexpr std::array face_names{"x_low", "x_high", "y_low", "y_high", "z_low", "z_high"};
inline constexpr std::array axis_names{'x', 'y', 'z'};
// A walk for the conductivity records its positions after each.
inline constexpr std::int64_t windows = 8;

std::vector<Parameter> parameters();

struct Range {
  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double span() const { return high - low; }

  double low = INFINITY;
  double high = -INFINITY;
};

class Setup {
 public:
  // Throws InputError.
  Setup(Parameters& parameters, std::uint64_t case_seed);

  const heat::Box& box() const { return conduction.box; }
  heat::Cells cells() const { return {box(), bin}; }
  heat::Rules rules() const { return {conduction, rate, scale, seed}; }
  // Whether k depends on temperature, so that the walkers depend on each other.
  bool is_coupled() const { return levels.count > 1; }
  std::int64_t steps() const { return frames * frame_steps; }
  double time_step() const { return std::pow(conduction.voxel, 2) / (2 * box().dimensions * rate); }
  // By phase.
  std::vector<double> capacities() const;
  double initial_temperature(std::int64_t voxel, std::uint8_t phase) const;

  Specs input_specs() const;
  Specs output_specs() const;
  Arrays make_inputs() const;

  bool is_transient;
  std::uint64_t seed;
  std::vector<Phase> phases;
  Volume volume;
  heat::Conduction conduction;
  heat::Levels levels;
  heat::Scale scale;
  Range temperatures;  // At the start and beyond the walls.
  double rate = 0;
  double largest_gain = 0;  // Of temperature, from one touch of a face with a flux.
  std::int64_t walkers = 0;
  std::int64_t frames = windows;
  std::int64_t frame_steps = 0;
  std::int64_t refresh = 1;  // Steps between the updates of k. It divides frame_steps.
  int bin = 1;
  bool is_bin_given = false;
  std::string finite_volume;
  std::optional<double> margin;

 private:
  void read_faces(Parameters& parameters);
  void read_start(Parameters& parameters);
  Range make_materials(const Parameters& parameters);
  void plan_transient(Parameters& parameters, const Range& tabulated);
  void plan_conductivity(Parameters& parameters);

  std::vector<double> initial_;  // By phase.
  std::optional<Array> initial_field_;
};

}  // namespace reprise::harness::heat_adapter
