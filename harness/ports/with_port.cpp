#include "harness/ports/with_port.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/agreement/diagnosis.hpp"
#include "harness/arrays/hash.hpp"
#include "harness/device/device.hpp"
#include "harness/measure/rig.hpp"
#include "harness/ports/command.hpp"
#include "harness/ports/exchange.hpp"
#include "harness/ports/library.hpp"
#include "harness/ports/monte_carlo.hpp"
#include "harness/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

// Over ten times an H100's memory.
constexpr double impossible_bytes_per_second = 5e13;
// A call on new contents that is this much slower than a repeat, every time, was answered from a
// cache.
constexpr double cache_ratio = 5;
constexpr double cache_seconds = 2e-4;
constexpr int fresh_trials = 3;

// Ports get NumPy's types, and copies that they cannot spoil for the others.
Arrays for_port(const Arrays& inputs) {
  Arrays copies;
  for (const auto& [name, array] : inputs) {
    copies.emplace(name,
                   array.spec().dtype == DType::bf16 ? array.converted(DType::f32) : array.clone());
  }
  return copies;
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
  Port port;
  std::optional<Library> library;
  Implementation implementation;
};

class Ported : public Problem {
 public:
  Ported(std::shared_ptr<const Context> context, Parameters& parameters, std::uint64_t seed)
      : context_(std::move(context)),
        typed_(parameters),
        real_(context_->workload.prepare(parameters, seed)),
        call_{context_->workload.name, parameters.values(), seed, real_->port_outputs()} {
    if (call_.outputs.empty()) call_.outputs = real_->plan(reference()).outputs;
  }

  Specs input_specs() const override { return real_->input_specs(); }
  Arrays make_inputs() override { return real_->make_inputs(); }
  Arrays side_inputs() const override { return real_->side_inputs(); }
  std::vector<std::string> programs() const override { return real_->programs(); }
  std::string random_stream() const override { return real_->random_stream(); }
  // No division: a port's outputs are all compared.

  Plan plan(const Implementation& implementation) const override {
    if (implementation.role != Role::port) return whole(real_->plan(implementation));
    return port_plan(context_->port);
  }

  Verdict judge(const Evidence& evidence) const override {
    const Units all = all_units();
    const Evidence seen{
        evidence.implementation, evidence.inputs, evidence.outputs, evidence.expected, all,
        evidence.known};
    if (evidence.implementation.role != Role::port) return real_->judge(seen);

    Verdict verdict;
    if (porting().estimates.size() < call_.outputs.size())
      verdict = real_->judge_port(seen, precision());
    if (!all_passed(verdict.checks)) explain(seen, verdict);
    if (!porting().estimates.empty()) {
      const auto run = [&](bool is_port) {
        return [&, is_port](std::uint64_t seed) {
          return with_seed(seed)->run_once(is_port, evidence.inputs);
        };
      };
      Port port = context_->port;
      const auto margin = call_.parameters.find("margin");
      if (!port.margin && margin != call_.parameters.end() &&
          std::holds_alternative<double>(margin->second)) {
        port.margin = std::get<double>(margin->second);
      }
      compare_runs(porting(), port, call_.seed, run(true), run(false), verdict);
    }
    return verdict;
  }

  // The same addresses get new contents, which a library that remembers its answer cannot know.
  std::vector<Check> challenge(const Implementation& implementation,
                               const Retry& retry) const override {
    if (implementation.role != Role::port || !context_->library || !porting().estimates.empty())
      return {};
    bool always_slower = true;
    for (int trial = 1; trial <= fresh_trials && always_slower; ++trial) {
      const auto other = with_seed(call_.seed + trial);
      const Arrays inputs = other->make_inputs();
      const Retried retried = retry(for_port(inputs));
      const Arrays expected = other->run_reference(inputs);
      const auto judged = [&](const Arrays& outputs) {
        return other->real_->judge_port(
            {implementation, inputs, outputs, &expected, all_units(), {}}, precision());
      };
      for (Check check : judged(retried.outputs).checks) {
        if (check.passed) continue;
        const bool right_afresh = all_passed(judged(other->run_once(true, inputs)).checks);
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
  const Porting& porting() const { return context_->workload.porting; }
  const Implementation& reference() const { return context_->workload.implementations.front(); }

  std::optional<DType> precision() const {
    return context_->port.precision.empty() ? std::nullopt
                                            : std::optional(dtype_named(context_->port.precision));
  }

  Units all_units() const {
    const Division division = real_->division();
    return Units(division.kind == Division::Kind::units ? division.count : 1);
  }

  Plan whole(Plan plan) const {
    plan.set_up = [set_up = plan.set_up, all = all_units()](Bindings bindings) {
      bindings.units = all;
      return set_up(bindings);
    };
    return plan;
  }

  Plan port_plan(const Port& port) const {
    const Library* library = context_->library ? &*context_->library : nullptr;
    return {.outputs = call_.outputs,
            .work = real_->plan(reference()).work,
            .synchronises = library != nullptr && library->synchronises(),
            .external = library == nullptr,
            .convert_inputs = for_port,
            .set_up = [this, library, port](const Bindings& bindings) {
              if (library != nullptr) return library->make_runner(call_, bindings);
              return make_command_runner(port, call_, porting(), least_seconds_for(input_specs()),
                                         bindings);
            }};
  }

  std::unique_ptr<Ported> with_seed(std::uint64_t seed) const {
    Parameters parameters = typed_;
    return std::make_unique<Ported>(context_, parameters, seed);
  }

  static Arrays outputs_of(const Plan& plan, Processor processor, const Arrays& inputs) {
    std::unique_ptr<Rig> rig;
    if (processor == Processor::cpu) {
      rig = make_host_rig(plan, inputs, Units());
    } else if constexpr (built_with_cuda) {
      rig = make_device_rig(plan, inputs, Units());
    }
    rig->poison_outputs();
    rig->runner().run();
    rig->wait();
    return rig->outputs();
  }

  Arrays run_reference(const Arrays& inputs) const {
    return outputs_of(plan(reference()), Processor::cpu, inputs);
  }

  // Leaves the files of the case's own call as they are.
  Arrays run_once(bool port, const Arrays& inputs) const {
    if (!port) return real_->in_port_terms(inputs, run_reference(inputs));
    Port elsewhere = context_->port;
    elsewhere.folder.clear();
    return outputs_of(port_plan(elsewhere), context_->implementation.processor, for_port(inputs));
  }

  void explain(const Evidence& seen, Verdict& verdict) const {
    const Arrays expected = real_->in_port_terms(seen.inputs, *seen.expected);
    std::vector<std::string> sentences;
    for (const auto& [name, array] : expected) {
      if (!seen.outputs.contains(name) || porting().estimate(name) != nullptr) continue;
      auto found = diagnose(name, seen.outputs.at(name), array,
                            precision().value_or(coarsest(seen.inputs, array)));
      // A cause that the workload found is surer than one from the pattern.
      if (found.size() > 1 && !verdict.diagnosis.empty()) found.resize(1);
      std::ranges::move(found, std::back_inserter(sentences));
    }
    verdict.diagnosis.insert(verdict.diagnosis.begin(), sentences.begin(), sentences.end());
    if (hash_arrays(run_once(true, seen.inputs)) != hash_arrays(seen.outputs)) {
      verdict.diagnosis.emplace_back(
          "its results differ from run to run: look for a race, or memory that is never "
          "initialised");
    }
    if (!context_->port.folder.empty()) keep_files(seen, expected);
  }

  void keep_files(const Evidence& seen, const Arrays& expected) const {
    const Path folder = context_->port.folder;
    const auto write = [&](const char* part, const Arrays& arrays) {
      make_folder(folder / part);
      for (const auto& [name, array] : arrays) {
        write_array(folder / part / file_name(name, porting().format_of(name)), array,
                    porting().format_of(name));
      }
    };
    if (context_->library) {
      lay_out_folder(folder, call_, porting(), seen.inputs);
      write("outputs", seen.outputs);
    }
    write("expected", expected);
  }

  std::shared_ptr<const Context> context_;
  Parameters typed_;  // Before the workload resolved any.
  std::unique_ptr<Problem> real_;
  PortCall call_;
};

}  // namespace

double least_seconds_for(const Specs& inputs) {
  return total_bytes(inputs) / impossible_bytes_per_second;
}

Workload with_port(Workload workload, const Port& port, bool load) {
  auto context = std::make_shared<Context>(Context{workload, port});
  if (port.is_library() && load) context->library.emplace(Path(port.directory) / port.program);
  const Processor processor = context->library    ? context->library->processor()
                              : port.is_library() ? Processor::gpu
                                                  : Processor::cpu;
  context->implementation = {port_name, Role::port, processor, false, "Yours"};
  workload.implementations.push_back(context->implementation);
  workload.prepare = [context](Parameters& parameters, std::uint64_t seed) {
    return std::make_unique<Ported>(context, parameters, seed);
  };
  return workload;
}

}  // namespace reprise::harness
