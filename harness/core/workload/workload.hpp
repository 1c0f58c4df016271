// The interface between the harness and a workload. docs/adding-a-workload.md walks through it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/agreement/check.hpp"
#include "harness/core/arrays/array.hpp"
#include "harness/core/arrays/layout.hpp"
#include "harness/core/measure/work.hpp"
#include "harness/core/support/files.hpp"
#include "harness/core/support/text.hpp"
#include "harness/core/workload/implementation.hpp"
#include "harness/core/workload/parameters.hpp"
#include "harness/core/workload/review.hpp"
#include "harness/core/workload/runner.hpp"

namespace reprise::harness {

// The speedup over another implementation that the paper's cost model predicts.
struct Prediction {
  std::string baseline;
  double speedup = 0;
  std::string model;
};

// How one implementation handles one problem.
struct Plan {
  std::string unsupported;  // Why it cannot, if it cannot.
  std::string stand_in;     // The implementation that then runs for a user who named this one.
  Specs outputs;
  Work work;
  // It waits for the GPU, or queues more launches than the driver holds, inside run().
  bool synchronises = false;
  // Every run gives the same bits. The harness checks the claim.
  bool repeatable = false;
  // It starts another program, whose start-up and files are then part of its time.
  bool external = false;
  std::optional<Prediction> prediction;
  // For a library that wants another type or layout. Not timed.
  std::function<Arrays(const Arrays& inputs)> convert_inputs;
  std::function<void(Arrays& outputs)> convert_outputs;
  // Plans and handles are made here: its time is reported apart.
  std::function<std::unique_ptr<Runner>(const Bindings&)> set_up;
  // An estimate of the memory that it needs beside its inputs and outputs, where that is large.
  double working_bytes = 0;
  // Serial, yet fast enough to do all units of a large case, when that is saved or run just once.
  bool can_finish = false;
};

struct Evidence {
  const Implementation& implementation;
  const Arrays& inputs;
  const Arrays& outputs;
  // The reference's outputs; null while the reference itself is judged.
  const Arrays* expected;
  // The units that the reference computed.
  const Units& units;
  // This case's entry in datasets/<workload>/answers.json, if it has one.
  const Arrays& known;
};

struct Verdict {
  std::vector<Check> checks;
  std::map<std::string, Observable> observables;
  // Set if the run met a limit that was declared from its inputs alone, such as FP16 overflow.
  // The run then has no result and no speedup, and does not fail the case.
  std::string known_limit;
  // For a port that failed: where its errors lie, and their likely causes.
  std::vector<std::string> diagnosis;
  std::map<std::string, std::string> error_pictures;  // PNG files, by the output's name.
};

// How the reference may do part of a problem that would take it too long.
struct Division {
  enum class Kind { whole, units, steps };
  Kind kind = Kind::whole;
  std::int64_t count = 1;
  std::string noun;  // Plural: "matrices", "sweeps".
  // For the report, if a part is checked in some other way than by the reference's sample.
  std::string partial_check;

  // For steps whose rounding errors feed on themselves, so that two right programs drift apart. The
  // reference then takes at most so many from another implementation's state.
  struct Window {
    std::int64_t steps = 0;
    std::function<Check(const Arrays& state, const Arrays& expected)> compare;
  };
  std::optional<Window> window;
};

// A runner that was timed is given other inputs at the same addresses, and runs twice.
struct Retried {
  Arrays outputs;  // Of the first of the two.
  double first_seconds = 0;
  double again_seconds = 0;
};
using Retry = std::function<Retried(const Arrays& inputs)>;

// One case of a workload.
class Problem {
 public:
  virtual ~Problem() = default;

  // Known without making the inputs, so that a case too large for memory is refused at once.
  virtual Specs input_specs() const = 0;
  // Generates or reads them. Throws InputError for bad contents.
  virtual Arrays make_inputs() = 0;
  // What it took from files that is neither in the inputs nor in a parameter, such as a table of
  // materials. It belongs to the case's identity, as do the files of any code of the user's.
  virtual Arrays side_inputs() const { return {}; }
  virtual std::vector<std::string> programs() const { return {}; }

  virtual Plan plan(const Implementation& implementation) const = 0;
  virtual Verdict judge(const Evidence& evidence) const = 0;
  // Called once, with the first run of the fastest of our implementations.
  virtual Review review(const Specimen& /*specimen*/) { return {}; }

  // What --save writes beside the arrays, such as CSV, by file name. The report keeps each .png.
  virtual std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                                    const Arrays& /*outputs*/) const {
    return {};
  }

  // With Kind::steps, every runner is a Stepper.
  virtual Division division() const { return {}; }
  // The name and version of the random stream that the case draws from, if any.
  virtual std::string random_stream() const { return ""; }
  // Further checks, after all measuring.
  virtual std::vector<Check> challenge(const Implementation& /*implementation*/,
                                       const Retry& /*retry*/) const {
    return {};
  }

  // What a user's port writes. By default, all that the reference does.
  virtual Specs port_outputs() const { return {}; }
  // Those of them that are unique, as the reference's outputs have them.
  virtual Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const {
    return outputs;
  }
  // Of the outputs that are no estimates. `precision` is the one that the port declares, if any.
  virtual Verdict judge_port(const Evidence& evidence, std::optional<DType> /*precision*/) const {
    return judge(evidence);
  }
};

struct ArrayHelp {
  std::string name;
  std::string help;
};

// What `validate` needs to know beyond a Problem.
struct Porting {
  // A Monte Carlo result, which is compared over many seeds.
  struct Estimated {
    std::string name;
    double margin = 0;  // Relative to its largest element.
    bool histogram = false;
  };

  std::vector<ArrayHelp> outputs;  // Empty if they are the workload's own.
  std::vector<std::string> sizes;  // Integer parameters, which are lowered to shrink a failure.
  std::vector<Estimated> estimates;
  // Of a spec's arrays. Any other input of a spec is a file that its `make_inputs` wrote.
  std::map<std::string, Layout> layouts;
  bool runs_in_outputs = false;  // Its commands start in that folder, as they write where they are.
  std::vector<std::string> ignore;  // Patterns for the lines of a log that are left out.

  bool is_spec() const { return !layouts.empty(); }

  const Estimated* estimate(const std::string& name) const {
    const auto found = std::ranges::find(estimates, name, &Estimated::name);
    return found == estimates.end() ? nullptr : &*found;
  }
  Layout layout_of(const std::string& name) const {
    if (layouts.contains(name)) return layouts.at(name);
    return is_spec() ? Layout{FileFormat::verbatim, name} : Layout();
  }
};

struct Workload {
  std::string name;
  std::string summary;
  std::string paper;
  std::vector<Parameter> parameters;
  std::vector<ArrayHelp> inputs;
  std::vector<ArrayHelp> outputs;
  std::vector<ArrayHelp> observables;  // The first is shown in the table.
  // In the order they run: the reference and other serial code, then ours, then GPU peers.
  std::vector<Implementation> implementations;

  // Checks the parameters and any file's header, quickly and without CUDA. Throws InputError.
  std::function<std::unique_ptr<Problem>(Parameters& parameters, std::uint64_t seed)> prepare;

  Porting porting;
  // An integer parameter. A case that cannot fit in memory is told the largest value that would.
  std::string capacity_parameter;
  std::vector<std::string> also_shown;  // Observables for the table, after the first.
  // A seed that the user gives is also the value of the parameter `seed`, whose default is none.
  bool has_seed_parameter = false;

  // The loader sets these.
  Path datasets;
  std::optional<std::string> source_hash;
};

}  // namespace reprise::harness

// What a module defines. The workload's name is already set, from the module's.
extern "C" [[gnu::visibility("default")]] void reprise_define(reprise::harness::Workload& workload);
