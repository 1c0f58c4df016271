#include "harness/runner/ports/with_port.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "harness/core/agreement/diagnosis.hpp"
#include "harness/core/arrays/hash.hpp"
#include "harness/runner/ports/command.hpp"
#include "harness/runner/ports/exchange.hpp"
#include "harness/runner/ports/monte_carlo.hpp"
#include "harness/runner/ports/own_problem.hpp"
#include "harness/runner/ports/sweep_point.hpp"
#include "harness/runner/ports/users_code.hpp"

namespace reprise::harness {
namespace {

// A call on new contents that is this much slower than a repeat, every time, was answered from a
// cache.
constexpr double cache_ratio = 5;
constexpr double cache_seconds = 2e-4;
constexpr int fresh_trials = 3;

// Ports of our workloads get NumPy's types. All get copies, which they cannot spoil for the others.
Arrays for_port(const Porting& porting, const Arrays& inputs) {
  Arrays copies;
  for (const auto& [name, array] : inputs)
    copies.emplace(name, array.spec().dtype == DType::bf16 && !porting.is_spec()
                             ? array.converted(DType::f32)
                             : array.clone());
  return copies;
}

bool have_the_same_shapes(const Arrays& a, const Arrays& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) {
    return x.first == y.first && x.second.spec() == y.second.spec();
  });
}

DType coarsest(const Arrays& inputs, const Array& output) {
  DType dtype = output.spec().dtype;
  for (const auto& [name, array] : inputs) {
    if (!is_integer(dtype) && roundoff_of(array.spec().dtype) > roundoff_of(dtype))
      dtype = array.spec().dtype;
  }
  return dtype;
}

struct Context {
  Workload workload;
  UsersCode code;
};

// The workload's own case, which its ports share.
struct RealCase {
  RealCase(const Workload& workload, const Request& request)
      : typed(*request.parameters),
        is_timed(request.is_timed),
        seed(request.seed),
        problem(workload.prepare(request)),
        parameters(request.parameters->values()) {}

  Plan whole_plan(const Implementation& implementation) const {
    Plan plan = problem.plan(implementation);
    plan.set_up = [set_up = plan.set_up, all = all_units](Bindings bindings) {
      bindings.units = all;
      return set_up(bindings);
    };
    return plan;
  }

  Parameters typed;  // Before the workload resolved any.
  bool is_timed;
  std::uint64_t seed;
  Problem problem;
  Values parameters;
  Units all_units{problem.division.kind == Division::Kind::units ? problem.division.count : 1};
  Arrays inputs;
};

// One port in one case. Its outputs are all compared.
class Ported {
 public:
  Ported(std::shared_ptr<const Context> context, std::shared_ptr<RealCase> real)
      : context_(std::move(context)),
        case_(std::move(real)),
        real_(case_->problem),
        call_{context_->workload.name, values_for(port(), case_->parameters), case_->seed,
              real_.port_outputs(reference())} {
    context_->code.require_able(call_);
  }

  Plan plan() const { return port_plan(port().folder); }

  Verdict judge(const Pairing& seen) const {
    if (call_.outputs.empty()) return {{nothing_checked()}};
    if (!port().swept.empty()) return verdict_on_a_point(porting(), seen);
    Verdict verdict;
    if (porting().estimates.size() < call_.outputs.size()) verdict = judge_outputs(seen);
    doubt_vacuous_limits(verdict);
    if (!all_passed(verdict.checks)) explain(seen, verdict);
    if (!porting().estimates.empty()) {
      const auto run = [&](bool is_port) {
        return [&, is_port](std::uint64_t seed) {
          return with_seed(seed)->run_once(is_port, seen.inputs);
        };
      };
      Port port = this->port();
      const auto margin = call_.parameters.find("margin");
      if (!port.margin && margin != call_.parameters.end() &&
          std::holds_alternative<double>(margin->second)) {
        port.margin = std::get<double>(margin->second);
      }
      compare_runs(porting(), port, call_.seed, run(true), run(false), verdict);
    }
    return verdict;
  }

  // The same addresses get new contents, which a port that remembers its answer cannot know.
  std::vector<Check> challenge(const Implementation& implementation, const Retry& retry) const {
    if (port().is_program() || !porting().estimates.empty()) return {};
    bool always_slower = true;
    for (int trial = 1; trial <= fresh_trials && always_slower; ++trial) {
      const auto other = with_seed(call_.seed + trial);
      const Arrays inputs = other->real_.make_inputs();
      if (!have_the_same_shapes(inputs, case_->inputs)) return {};
      const Retried retried = retry(for_port(porting(), inputs));
      const Arrays expected = other->run_reference(inputs);
      const auto judged = [&](const Arrays& outputs) {
        return other->judge_outputs(
            {{implementation, inputs, outputs, case_->all_units, {}}, expected});
      };
      for (Check check : judged(retried.outputs).checks) {
        if (check.passed) continue;
        const bool right_afresh =
            check.failed() && all_passed(judged(other->run_once(true, inputs)).checks);
        check.detail.insert(
            0,
            right_afresh
                ? "with new contents at the same address it is wrong, as if it replayed an answer: "
                : "on a second input, ");
        return {check};
      }
      always_slower = retried.first_seconds > cache_ratio * retried.again_seconds + cache_seconds;
    }
    return {check_bound(
        "new contents", Against::reference, always_slower ? 1 : 0,
        {.reason = "as right, and about as fast"},
        "it is many times slower on new contents than on a repeat, as if it cached its answer")};
  }

 private:
  Verdict judge_outputs(const Pairing& seen) const {
    return real_.port.judge ? real_.port.judge(seen, precision())
                            : real_.judge(seen, &seen.expected);
  }

  Arrays in_port_terms(const Arrays& inputs, const Arrays& outputs) const {
    return real_.port.from_reference ? real_.port.from_reference(inputs, outputs) : outputs;
  }

  const Porting& porting() const { return context_->workload.porting; }
  const Implementation& reference() const { return context_->workload.implementations.front(); }

  const Port& port() const { return context_->code.port(); }

  std::optional<DType> precision() const { return precision_named(port().precision); }

  // Our workloads' limits grow with the roundoff, and at 16 bits may let a result of zeros pass.
  void doubt_vacuous_limits(Verdict& verdict) const {
    if (porting().is_spec() || element_bytes(precision().value_or(DType::f64)) > 2) return;
    for (Check& check : verdict.checks) {
      if (!check.passed || check.kind != CheckKind::tolerance || check.limit < 1) continue;
      check.passed = false;
      check.undecided = true;
      check.detail = fmt::format(
          "in {}, the limit of {} is as large as the result: leave such cases out with --supports",
          port().precision, check.name);
    }
  }

  Plan port_plan(const std::string& folder) const {
    Plan plan = context_->code.plan(call_, porting(), real_.input_specs(), folder);
    plan.work = real_.plan(reference()).work;
    plan.convert_inputs = std::bind_front(for_port, porting());
    return plan;
  }

  std::unique_ptr<Ported> with_seed(std::uint64_t seed) const {
    Request request(case_->typed, seed);
    request.is_timed = case_->is_timed;
    return std::make_unique<Ported>(context_,
                                    std::make_shared<RealCase>(context_->workload, request));
  }

  Arrays run_reference(const Arrays& inputs) const {
    return as_the_reference([&] {
      return harness::run_once(case_->whole_plan(reference()), reference().processor, inputs);
    });
  }

  // Leaves the files of the case's own call as they are.
  Arrays run_once(bool is_port, const Arrays& inputs) const {
    if (!is_port) return in_port_terms(inputs, run_reference(inputs));
    return harness::run_once(port_plan(""), context_->code.processor(),
                             for_port(porting(), inputs));
  }

  void find_patterns(const Evidence& seen, const Arrays& expected, Verdict& verdict) const {
    std::vector<std::string> sentences;
    for (const auto& [name, array] : expected) {
      if (!seen.outputs.contains(name) || porting().estimate(name) != nullptr) continue;
      Diagnosis found = diagnose(name, seen.outputs.at(name), array,
                                 precision().value_or(coarsest(seen.inputs, array)));
      // A cause that the workload found is surer than one from the pattern.
      if (found.sentences.size() > 1 && !verdict.diagnosis.empty()) found.sentences.resize(1);
      std::ranges::move(found.sentences, std::back_inserter(sentences));
      if (!found.picture.empty()) verdict.error_pictures[name] = found.picture;
    }
    verdict.diagnosis.insert(verdict.diagnosis.begin(), sentences.begin(), sentences.end());
  }

  void explain(const Pairing& seen, Verdict& verdict) const {
    const Arrays expected = in_port_terms(seen.inputs, seen.expected);
    if (!porting().is_spec()) find_patterns(seen, expected, verdict);
    if (any_failed(verdict.checks) &&
        hash_arrays(run_once(true, seen.inputs)) != hash_arrays(seen.outputs)) {
      const bool has_a_log = std::ranges::any_of(porting().layouts, [](const auto& entry) {
        return entry.second.format == FileFormat::verbatim;
      });
      verdict.diagnosis.push_back(fmt::format(
          "its results differ from run to run: look for {}a race, or memory that is never "
          "initialised",
          has_a_log ? "a printed time or date that is not ignored, " : ""));
    }
    if (!port().folder.empty()) keep_files(seen, expected, verdict);
  }

  void keep_files(const Evidence& seen, const Arrays& expected, const Verdict& verdict) const {
    const Path folder = port().folder;
    const auto write = [&](const char* part, const Arrays& arrays) {
      for (const auto& [name, array] : arrays) {
        Layout layout = porting().layout_of(name);
        layout.file.clear();  // Several may share one.
        if (layout.format != FileFormat::hdf5) layout.variable.clear();
        write_array(folder / part / file_name(name, layout), name, array, layout);
      }
    };
    if (!port().is_program()) {
      lay_out_folder(folder, call_, porting(), seen.inputs);
      write("outputs", seen.outputs);
    }
    write("expected", expected);
    for (const auto& [name, picture] : verdict.error_pictures)
      write_atomically(folder / error_picture_name(name), {picture});
  }

  std::shared_ptr<const Context> context_;
  std::shared_ptr<RealCase> case_;
  const Problem& real_;
  PortCall call_;
};

using Contexts = std::vector<std::shared_ptr<const Context>>;

// A workload's case with the ports as more implementations. It has no division.
class WithPorts {
 public:
  WithPorts(const Contexts& contexts, bool observes_errors, const Request& request)
      : porting_(contexts.front()->workload.porting),
        observes_errors_(observes_errors),
        case_(std::make_shared<RealCase>(contexts.front()->workload, request)) {
    for (const auto& context : contexts)
      ports_.try_emplace(context->code.port().name, context, case_);
  }

  void declare(Problem& problem) {
    const Problem& real = case_->problem;
    problem.inputs(real.input_specs(),
                   [this] { return case_->inputs = case_->problem.make_inputs(); });
    problem.side_inputs = real.side_inputs;
    problem.programs = real.programs;
    problem.random_stream = real.random_stream;
    problem.common.work = real.common.work;
    problem.has_floor = real.has_floor;
    problem.adjust = [this](const Implementation& one, Plan& plan) {
      plan = one.role == Role::port ? ports_.at(one.name).plan() : case_->whole_plan(one);
    };
    problem.oracle([this](const Evidence& run, Verdict& verdict) {
      verdict = case_->problem.judge(over_all_units(run), nullptr);
    });
    problem.compare([this](const Pairing& run, Verdict& verdict) {
      const Pairing seen{over_all_units(run), run.expected};
      const Implementation& one = run.implementation;
      verdict = one.role == Role::port ? ports_.at(one.name).judge(seen)
                                       : case_->problem.judge(seen, &run.expected);
      if (observes_errors_ && verdict.known_limit.empty()) observe_error(porting_, seen, verdict);
    });
    problem.challenge = [this](const Implementation& one, const Retry& retry) {
      return one.role == Role::port ? ports_.at(one.name).challenge(one, retry)
                                    : std::vector<Check>();
    };
  }

 private:
  Evidence over_all_units(const Evidence& run) const {
    return {run.implementation, run.inputs, run.outputs, case_->all_units, run.known};
  }

  const Porting& porting_;
  bool observes_errors_;
  std::shared_ptr<RealCase> case_;
  std::map<std::string, Ported> ports_;
};

}  // namespace

Workload with_ports(Workload workload, const std::vector<Port>& ports, bool is_study, bool load) {
  Contexts contexts;
  contexts.reserve(ports.size());
  for (const Port& port : ports)
    contexts.push_back(std::make_shared<Context>(Context{workload, {port, load}}));
  for (const auto& context : contexts) {
    workload.implementations.push_back(
        {context->code.port().name, Role::port, context->code.processor(), false, "Yours"});
  }
  workload.prepare = [contexts, is_study](const Request& request) {
    return Problem::of<WithPorts>(contexts, is_study, request);
  };
  return workload;
}

}  // namespace reprise::harness
