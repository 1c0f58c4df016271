// One case of heat conduction: its parameters and its arrays.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/common/images.hpp"
#include "reference/heat/run.hpp"
#include "reference/heat/samples.hpp"
#include "reference/heat/solver.hpp"

namespace reprise::harness::heat_adapter {

inline constexpr std::array face_names{"x_low", "x_high", "y_low", "y_high", "z_low", "z_high"};
inline constexpr std::array axis_names{'x', 'y', 'z'};

inline constexpr Input<std::uint8_t> phases{"phases", "Each voxel's phase, as (z, y, x)"};
inline constexpr Input<heat::Position, std::int32_t> first_positions{
    "start", "Each walker's x, y and z, spread in proportion to heat capacity"};
inline constexpr Input<std::int64_t> first_carried{
    "start_carried", "In a transient, each walker's temperature as an integer"};
inline constexpr Output<heat::Position, std::int32_t> positions{
    "positions", "Each walker's last x, y and z, never wrapped"};
inline constexpr Output<heat::Position, std::int32_t> path{
    "path", "For the conductivity, the positions after each eighth of the walk"};
inline constexpr Output<std::int64_t> carried{
    "carried", "In a transient, each walker's last temperature as an integer"};
inline constexpr Output<float> temperatures{
    "temperature",
    "Each frame's cells, NaN where no walker is. Or the solver's field for each axis"};
inline constexpr Output<std::uint32_t> counts{"counts", "The walkers in each of those cells"};
inline constexpr Output<double> steady_temperatures{temperatures.name};
inline constexpr Output<float> fluxes{
    "flux", "The heat flux in each of the solver's fields, as (axes, z, y, x, xyz)"};
inline constexpr Output<double> tensor{"tensor", "The solver's k, for the axes that it solved"};
inline constexpr Output<double> error_bounds{"error_bound",
                                             "By axis, the most by which that k is too high"};
inline constexpr Output<std::int32_t> iterations{"iterations", "By axis, of conjugate gradients"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  using enum heat::Sample;

  bool is_transient = choice(&is_transient, "mode", {{"transient", true}, {"conductivity", false}},
                             "Temperature against time, or the effective conductivity");
  std::string method = choice(&method, "method", {"solver", "walk"},
                              "For the conductivity. Unset: the solver, unless walkers, steps, "
                              "finite_volume or margin is set",
                              {.usual = unset});
  std::string volume = file(&volume, "volume",
                            "A scan or a picture, a raw file, or a folder of slices, as (z, y, x)");
  std::string threshold =
      text(&threshold, "threshold", unset,
           "Grey values at which the next phase starts. Unset: the values are labels",
           {.is_list = true});
  std::string dims =
      text(&dims, "dims", unset,
           "Voxels along x, y and z, or x and y, of a raw file or a sample. Unset: 32,32,32",
           {.is_list = true});
  std::string dtype = choice(&dtype, "dtype", {"u8", "u16", "i16", "u32", "i32", "f32"},
                             "Of a raw file, little-endian. Unset: u8", {.usual = unset});
  heat::Sample sample =
      choice(&sample, "sample",
             {{"composite", composite},
              {"uniform", uniform},
              {"laminate", laminate},
              {"checkerboard", checkerboard},
              {"sphere", sphere}},
             "In place of a volume. Unset: composite, of overlapping spheres", {.usual = unset});
  double fraction =
      number(&fraction, "fraction", "0.3", {0, 0.99}, "A sample's share of the second phase");
  std::string conductivity = text(&conductivity, "conductivity", unset,
                                  "Of each phase. 0 is a pore. Unset: 1,10 for a sample",
                                  {.unit = "W/(m K)", .is_list = true});
  std::string capacity =
      text(&capacity, "capacity", unset, "Density times specific heat, of each phase. Unset: 1",
           {.unit = "J/(m^3 K)", .is_list = true});
  std::string materials =
      file(&materials, "materials",
           "A table in place of those two lists. It may give k at several temperatures");
  bool wraps = choice(&wraps, "boundary", {{"periodic", true}, {"mirror", false}},
                      "Of the faces that are not set. Unset: periodic for the conductivity, "
                      "and mirror, which insulates, for a transient",
                      {.usual = unset});
  std::array<std::string, 6> faces{
      face(0, "insulated, periodic, fixed:T, flux:Q (inwards, W/m^2) or convective:H:T"),
      face(1),
      face(2),
      face(3),
      face(4),
      face(5)};
  std::string initial =
      text(&initial, "initial", unset,
           "The temperature, or each phase's. Unset: 0, and with no face set x_low is fixed:1",
           {.unit = "K", .is_list = true});
  std::string initial_field =
      file(&initial_field, "initial_field", "Each voxel's temperature, in the volume's shape");
  std::string voxel = text(
      &voxel, "voxel", unset,
      "A voxel's edge; for the solver, also one for each of x, y and z. Unset: the file's, or 1",
      {.unit = "m", .is_list = true});
  std::optional<double> time =
      number(&time, "time", unset, {1e-30, 1e30}, "How long a transient lasts",
             {.unit = "s", .also = "duration"});
  std::optional<std::int64_t> steps =
      number(&steps, "steps", unset, {1, heat::max_steps},
             "Attempts by each walker. Unset: 2000 in a transient, else by the contrast");
  std::int64_t walkers =
      number(&walkers, "walkers", unset, {1, 0x1p32 - 1}, "Unset: 2^18 in a transient, else 4096");
  std::int64_t frames =
      number(&frames, "frames", unset, {1, 10000}, "Temperature fields, evenly spaced. Unset: 4");
  std::optional<int> bin = number(&bin, "bin", unset, {1, 1 << 24},
                                  "Voxels along a field's cell. Unset: for 64 walkers a cell");
  std::optional<std::int64_t> refresh =
      number(&refresh, "refresh", unset, {1, 1e9},
             "Steps between updates of a k that depends on temperature");
  std::string finite_volume = choice(&finite_volume, "finite_volume", {"auto", "always", "never"},
                                     "The noise-free check. auto runs it if it takes only seconds");
  std::optional<double> margin =
      number(&margin, "margin", unset, {1e-12, 1},
             "A run that could hide this relative bias in k is inconclusive. Unset: none is");
  double tolerance = number(&tolerance, "tolerance", unset, {1e-10, 0.1},
                            "The solver's limit on the relative error of k. Unset: 1e-5");
  std::string axes =
      text(&axes, "axes", unset, "Those that the solver takes, as in x or x,z. Unset: all",
           {.is_list = true});
  bool has_flux =
      flag(&has_flux, "flux", unset, "Whether the solver gives the heat flux. Unset: true");
  ImageParams image{request()};

  // The solver, unless the case asks for a walk or was stored before there was a choice.
  bool chooses_solver();

 private:
  std::string face(int direction, const char* help = "As x_low") {
    return text(&faces[direction], face_names[direction], unset, help, {.is_list = true});
  }
};

// What both methods take from the parameters.
class BodySetup : public Params {
 public:
  // Reads only the volume's header. Throws InputError.
  explicit BodySetup(const Request& request);

  // They show a user how the file and the materials were read.
  std::string phases_text(std::span<const std::uint8_t> voxel_phases,
                          std::span<const heat::Material> by_label) const;
  std::vector<std::string> seam_warning(std::span<const std::uint8_t> voxel_phases,
                                        const heat::Conduction& conduction) const;

  heat::Body body;

 protected:
  void refuse_unless(const char* needed, const auto&... members) const {
    ((has(members) ? throw InputError(key_of(members) + " needs " + needed) : void()), ...);
  }
  Array make_phases() const;
  Arrays table_of_materials() const;

  std::optional<ImageFile> scan_;

 private:
  bool read_phases();
  void open_volume();
  void read_voxel();
  void read_faces();
  void read_start();

  std::vector<double> thresholds_;
  std::optional<Array> field_;  // What the body's initial_field refers to.
};

// A walk.
class Setup : public BodySetup {
 public:
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  heat::RunArrays arrays(const Bindings& bindings) const;
  heat::Frame frame_in(const Arrays& outputs, std::int64_t frame) const;

  heat::Experiment experiment;

 private:
  void plan(std::uint64_t seed);
};

// The conductivity by the solver.
class Solve : public BodySetup {
 public:
  using Call = std::function<heat::Solution(std::span<const std::uint8_t>, const heat::Fields&,
                                            const Progress&)>;

  explicit Solve(const Request& request);
  void declare(Problem& problem) const;

  // Of Arrays or Views.
  heat::Fields fields_in(const auto& outputs) const {
    const std::int64_t count = std::ssize(medium.axes);
    const heat::Box& box = medium.box;
    return {{steady_temperatures(outputs), {count, box.voxels()}},
            {fluxes(outputs), {has_flux ? count : 0, box.voxels(), box.dimensions}}};
  }
  // Of either library's solver.
  std::unique_ptr<Runner> runner(const Bindings& bindings, Call call) const;

  heat::Medium medium;

 private:
  heat::SolverOptions read_options();
  heat::Solution solution_in(const Arrays& outputs) const;
  void judge(const Evidence& run, Verdict& verdict) const;
};

// What the library refuses is the user's input.
auto blame_input(const auto& call) {
  try {
    return call();
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
}

// Slowest axis first.
inline Shape shape_of(int dimensions, const std::array<int, 3>& sides) {
  return {sides.rend() - dimensions, sides.rend()};
}

inline heat::Paths paths_of(const Arrays& inputs, const Arrays& outputs) {
  const auto start = first_positions(inputs);
  return {start, {path(outputs), {heat::windows, std::ssize(start)}}};
}

// Takes either library's run through its steps.
std::unique_ptr<Runner> make_walk(const Setup& setup, const Bindings& bindings,
                                  std::unique_ptr<heat::Run> run);
std::unique_ptr<Runner> make_serial_walk(const Setup& setup, const Bindings& bindings,
                                         reference::HeatLoop loop = reference::HeatLoop::serial);

void declare_checks(const Setup& setup, Problem& problem);
Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs);
Problem::Files files_of_fields(const Solve& solve, const Arrays& outputs);

}  // namespace reprise::harness::heat_adapter
