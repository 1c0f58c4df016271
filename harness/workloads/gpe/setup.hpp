// One case of the condensate. Its parameters are the keys of the published programs' input files.
#pragma once

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/gpe/accuracy.hpp"

namespace reprise::harness::gpe_adapter {

using Complex = std::complex<double>;
using gpe::rows;

inline constexpr Input<> first_psi{
    "start", "psi, before it is normalised: real in imaginary time, else complex"};
inline constexpr Output<> psi{"psi", "The final state, normalised"};
inline constexpr Output<gpe::Row, double> stages{"stages",
                                                 "The integrals at the start and after each stage"};
inline constexpr Output<gpe::Squares, double> squares{
    "squares", "With outstpt: <x^2>, <y^2> and <z^2> against time"};
inline constexpr Output<std::int64_t> converged_at{"converged_at",
                                                   "With tolerance: the step, or 0"};
// By row. The last is only a file.
inline constexpr std::array<Output<double>, rows> densities{
    {{"density_init"}, {"density_nstp"}, {"density_npas"}, {"density_nrun"}}};

// Arrays of three are by x, y and z, or by stage.
struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  static constexpr ParameterRange side{1, 1 << 20}, length{1e-6, 1e6}, rate{0, 1e6}, count{0, 1e12},
      any{-1e6, 1e6}, coupling{-1e12, 1e12};

  std::string input =
      file(&input, "input", "A file of KEY = value lines. The keys are the names below");
  std::string start =
      file(&start, "start", "A saved psi.npy or density. Unset: the trap's ground state");
  bool is_real_time = choice(&is_real_time, "evolution", {{"imaginary", false}, {"real", true}},
                             "The kind of time");
  std::string geometry =
      choice(&geometry, "geometry", {"3d", "xy", "xz"}, "The axes along which the cloud moves");
  int option = number(&option, "option", "2", {1, 2}, "A step lasts option * dt");
  std::int64_t natoms = number(&natoms, "natoms", "5000", {1, 1e15}, "Atoms");
  double aho = number(&aho, "aho", "1e-6", {1e-12, 1}, "The unit of length, in metres");
  double as = number(&as, "as", "100", any, "The scattering length, in Bohr radii");
  double add = number(&add, "add", "132.7", any, "The dipolar length, in Bohr radii");
  double g0 =
      number(&g0, "g0", unset, coupling, "The contact coupling. Unset: 4 pi natoms as / aho");
  double gdd0 =
      number(&gdd0, "gdd0", unset, coupling, "The dipolar coupling. Unset: 3 natoms add / aho");
  std::array<int, 3> points{
      number(&points[0], "nx", "128", side, "Points along x: even, and at least 8"),
      number(&points[1], "ny", "96", side, "The same along y"),
      number(&points[2], "nz", "80", side, "The same along z")};
  std::array<double, 3> spacings{
      number(&spacings[0], "dx", "0.2", length,
             "The spacing along x. Unset: it follows the trap and the cloud"),
      number(&spacings[1], "dy", "0.2", length, "The same along y"),
      number(&spacings[2], "dz", "0.2", length, "The same along z")};
  double dt = number(&dt, "dt", "0.005", {1e-12, 1e3}, "The time step. Unset: it follows the trap");
  std::array<double, 3> frequencies{
      number(&frequencies[0], "gamma", "0.5", rate, "The trap's frequency along x"),
      number(&frequencies[1], "nu", "1", rate, "The same along y"),
      number(&frequencies[2], "lambda", "1.5", rate, "The same along z")};
  double d_y = number(&d_y, "d_y", unset, length, "In xz, the width along y. Unset: 1 / sqrt(nu)");
  double d_z =
      number(&d_z, "d_z", unset, length, "In xy, the width along z. Unset: 1 / sqrt(lambda)");
  double cutoff = number(&cutoff, "cutoff", "10", {1e-6, 1e9},
                         "In 3d, the range of the dipolar force. Unset: it follows the cloud");
  std::array<std::int64_t, 3> steps{
      number(&steps[0], "nstp", "100", count,
             "Steps in which the couplings grow from 0. Unset: none, with start"),
      number(&steps[1], "npas", "800", count,
             "Steps in which they are held. Unset: in imaginary time, until it converges"),
      number(&steps[2], "nrun", "100", count, "Last steps")};
  double gpar = number(&gpar, "gpar", "1", any, "In real time, multiplies g0 for the last steps");
  double gddpar = number(&gddpar, "gddpar", "1", any, "The same for gdd0");
  std::optional<double> tolerance =
      number(&tolerance, "tolerance", unset, {1e-14, 1},
             "Stop once mu changes by less than this share in a unit of imaginary time");
  std::string output =
      text(&output, "output", unset, "The name of the table of stages. Unset: stages");
  std::string rmsout = text(&rmsout, "rmsout", unset, "The name of the table of sizes. Unset: rms");
  std::string dynaout = text(&dynaout, "dynaout", unset,
                             "The name of the sizes against time. Unset: dyna, with outstpt");
  std::array<std::string, rows> densityout{
      text(&densityout[0], "initout", unset,
           "The name of the density at the start. Unset: not saved"),
      text(&densityout[1], "nstpout", unset, "The same after nstp"),
      text(&densityout[2], "npasout", unset, "The same after npas"),
      text(&densityout[3], "nrunout", unset, "The name of the final density. Unset: density")};
  std::array<int, 3> outstp{
      number(&outstp[0], "outstpx", "1", side, "Text files have every this many points of x"),
      number(&outstp[1], "outstpy", "1", side, "The same of y"),
      number(&outstp[2], "outstpz", "1", side, "The same of z")};
  std::int64_t outstpt = number(&outstpt, "outstpt", unset, {1, count.max},
                                "Steps between sizes. Unset: 1, with dynaout");
  int potmem = number(&potmem, "potmem", unset, {0, 2}, "Accepted, and not used");
  int device =
      number(&device, "device", unset, {0, 1 << 16}, "Accepted, and not used: see --device");
};

// Of files, without their endings. An empty one is not written.
struct FileNames {
  std::string stages;
  std::string sizes;
  std::string history;
  std::array<std::string, rows> densities;
};

class Setup : public Params {
 public:
  // Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  Shape shape() const;
  ArraySpec state_spec() const { return {is_real_time ? DType::c128 : DType::f64, shape()}; }
  gpe::Protocol protocol() const { return {model, schedule, tolerance, record_stride}; }
  gpe::History history(const Arrays& outputs) const {
    return gpe::history_of({stages(outputs), squares(outputs)}, protocol(), is_real_time);
  }

  bool is_timed;
  gpe::Model model;
  gpe::Schedule schedule;
  std::int64_t record_stride = 0;  // 0 if sizes are not recorded against time.
  FileNames names;
  bool is_sample = false;           // The authors' own problem, which is run as they ran it.
  std::optional<Array> made_start;  // In place of any other.

 private:
  bool is_free(int axis) const {
    return geometry == "3d" || axis == 0 || geometry[1] == 'x' + axis;
  }
  void read_input_file();
  void follow_the_trap(const Params& sample);
  void make_model();
  void make_schedule();
  void name_files();
  void open_start();
  Array make_start() const;

  std::optional<ArrayFile> start_file_;
  bool start_is_raw_ = false;
};

// Calls `use` with the values of a real or a complex state.
auto with_state(const Array& state, const auto& use) {
  return is_complex(state.spec().dtype) ? use(state.values<Complex>())
                                        : use(state.values<double>());
}

inline gpe::State state_of(const Array& state) {
  return with_state(state, [](auto values) { return gpe::State(values); });
}

std::unique_ptr<Runner> make_stepper(const Setup& setup, const Bindings& bindings,
                                     std::unique_ptr<gpe::Evolver> evolver);

// Runs either library's CondensateRun, which takes `more` after the arguments that both have.
template <template <class> class Run>
std::unique_ptr<Runner> make_evolution(const Setup& setup, const Bindings& bindings, auto... more) {
  gpe::Records records{stages(bindings), squares(bindings)};
  for (int row = 0; row < rows; ++row) records.densities[row] = densities[row](bindings);
  const auto with = [&]<class T>(std::span<T> state) {
    return make_stepper(setup, bindings,
                        std::make_unique<Run<T>>(state, records, setup.protocol(), more...));
  };
  return setup.is_real_time ? with(psi.as<Complex>(bindings)) : with(psi.as<double>(bindings));
}

bool has_collapsed(const Setup& setup, const Arrays& outputs);
void declare_checks(const Setup& setup, Problem& problem);
Review review_run(const Setup& setup, const Specimen& specimen);
Problem::Files files_of(const Setup& setup, const Arrays& outputs);

}  // namespace reprise::harness::gpe_adapter
