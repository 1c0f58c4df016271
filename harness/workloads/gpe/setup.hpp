// One case of the condensate: its model, its stages and its arrays.
#pragma once

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/gpe/measure.hpp"

namespace reprise::harness::gpe_adapter {

// The start, and then the end of each stage.
inline constexpr int rows = gpe::Schedule::stages + 1;
inline constexpr std::array<const char*, rows> row_names{"init", "nstp", "npas", "nrun"};

// A row of the output `stages`.
struct Row {
  double norm = 1;  // What psi was last divided by.
  gpe::Integrals integrals;
};

// Of files, without their endings. An empty one is not written.
struct FileNames {
  std::string stages;
  std::string sizes;
  std::string history;
  std::array<std::string, rows> densities;
};

struct Setup {
  // Throws InputError.
  explicit Setup(Parameters& parameters);

  // Such a cloud cannot collapse, so one that seems to has met an unstable step.
  bool is_repulsive() const;
  bool has_saved_start() const { return start_.has_value(); }
  Shape shape() const;
  ArraySpec state_spec() const { return {is_real_time ? DType::c128 : DType::f64, shape()}; }
  std::int64_t records() const;
  Specs output_specs() const;
  Array make_start() const;

  bool is_real_time = false;
  gpe::Model model;
  gpe::Schedule schedule;
  std::optional<double> tolerance;
  std::int64_t record_stride = 0;     // 0 if sizes are not recorded against time.
  std::array<int, 3> text_strides{};  // By model.axes.
  FileNames names;
  std::vector<std::string> warnings;
  std::set<std::string> given;  // The keys that the user set, in a file or otherwise.
  bool is_sample = false;       // The authors' own problem, which is run as they ran it.
  double dt = 0;
  std::optional<Array> made_start;  // In place of any other.

 private:
  void open_start(const std::string& path);

  std::string start_path_;
  std::optional<ArrayFile> start_;
  bool start_is_raw_ = false;
};

inline std::string density_output(int row) {
  return std::string("density_") + row_names[row];
}

// Calls `use` with a pointer to a real or a complex state.
template <class Use>
auto with_state(const Array& psi, Use use) {
  return is_complex(psi.spec().dtype) ? use(psi.values<std::complex<double>>().data())
                                      : use(psi.values<double>().data());
}

// A row of the table, as the published programs print it.
struct Stage {
  Stage(const Setup& setup, const Arrays& outputs, int row);

  Row row;
  gpe::Energies printed;
  gpe::Energies with_flow;
  std::array<double, 3> rms{};
  double rms_r = 0;
};

gpe::Fit fit_of(const gpe::Model& model, int axis, const Array& psi);
using CondensateVariant = std::function<std::unique_ptr<Problem>(const Setup& setup)>;
Review review_run(const Setup& setup, const Specimen& specimen,
                  const CondensateVariant& problem_of);
// Adds the errors of the spacing and of dt, from second runs.
void review_resolution(const Setup& setup, const Specimen& specimen,
                       const CondensateVariant& problem_of, Review& review);
// With the remedy of a step this many times shorter. Each stage keeps its length in time.
Doubt doubt_dt(const Setup& setup, const std::string& cause, int factor = 2);
bool has_collapsed(const gpe::Model& model, const Array& psi);
Verdict judge_run(const Setup& setup, const Evidence& evidence);
std::optional<Division::Window> window_of(const Setup& setup);
Check compare_states(const Setup& setup, const Evidence& evidence, DType precision);

// What --save writes beside the arrays.
std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& outputs);

}  // namespace reprise::harness::gpe_adapter
