#include "python/_reprise/kernels/simulate.hpp"

#include "harness/core/arrays/bytes.hpp"
#include "harness/core/arrays/lent_files.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/support/host.hpp"
#include "harness/runner/run/coverage.hpp"
#include "harness/runner/run/settling.hpp"
#include "harness/runner/run/stepping.hpp"

namespace reprise::python {
namespace {

using namespace harness;

// As cudaMalloc's, which the kernels may count on.
constexpr std::uintptr_t input_alignment = 256;

// An adapter checks its files, and makes its inputs of them, on the host.
Views files_on_host(Call& call, const Order& order, std::vector<Array>& downloads) {
  Views files;
  for (const auto& [name, file] : order.files) {
    files[name] = file.is_on_device ? downloads.emplace_back(file.view.spec).view() : file.view;
    if (file.is_on_device) call.copy(files[name].data, file.view.data, file.view.spec.bytes());
  }
  return files;
}

// An input that came out just as the caller has it on the device is read there.
Views inputs_on_device(const Order& order, const Views& files, const Arrays& inputs) {
  Views found;
  for (const auto& [path, file] : order.files) {
    if (!file.is_on_device || std::bit_cast<std::uintptr_t>(file.view.data) % input_alignment != 0)
      continue;
    const std::string_view bytes(static_cast<const char*>(files.at(path).data),
                                 file.view.spec.bytes());
    for (const auto& [name, input] : inputs) {
      if (input.spec() == file.view.spec && equal_bytes(input.bytes(), bytes))
        found[name] = file.view;
    }
  }
  return found;
}

const Implementation& fastest_on_gpu(const Order& order, const PreparedCase& prepared) {
  const Problem& problem = prepared.problem();
  const std::vector<Implementation>& all = prepared.workload().implementations;
  const auto can_run = [&](const Implementation& each) {
    return each.role == Role::gpu && problem.plan(each).unsupported.empty();
  };
  for (const std::string& name : order.preferred) {
    const Implementation& named = all[index_of_name("implementation", name, names_of(all))];
    if (can_run(named)) return named;
  }
  const auto first = std::ranges::find_if(all, can_run);
  if (first == all.end()) throw InputError("no GPU code takes this case: set device=\"cpu\"");
  return *first;
}

const Implementation& fastest_on_cpu(const PreparedCase& prepared) {
  const Implementation* fastest = &prepared.workload().implementations.front();
  for (const Implementation& each : prepared.workload().implementations) {
    if (each.role != Role::reference) continue;
    const Plan plan = prepared.problem().plan(each);
    if (plan.can_finish && plan.unsupported.empty()) fastest = &each;
  }
  return *fastest;
}

// The judges observe all that was computed. Their oracles, which are slow code, get only these.
Units spot_checked(const Units& all) {
  if (all.size() <= 3) return all;
  return Units(std::vector<std::int64_t>{0, all.size() / 2, all.size() - 1});
}

void judge(Simulation& run, const Implementation& implementation) {
  const Problem& problem = run.prepared->problem();
  const Units all = cover_all(problem.division).units;
  const Verdict verdict = problem.judge(
      {implementation, run.inputs, run.outputs, spot_checked(all), Arrays(), all}, nullptr);
  run.record.impl = implementation.name;
  run.record.checks = verdict.checks;
  run.record.observables = verdict.observables;
  decide(run.record);
}

}  // namespace

Simulation simulate(Call& call, const Order& order) {
  const Threads all_cores(usable_cores());
  std::vector<Array> downloads;
  const Views files = files_on_host(call, order, downloads);
  const LentFiles lent(files);
  const auto first = std::make_shared<const PreparedCase>(order.only, order.task);
  first->require_host_memory();
  const Problem& problem = first->problem();
  const Arrays inputs = problem.make_inputs();
  const Implementation& implementation =
      call.is_on_gpu() ? fastest_on_gpu(order, *first) : fastest_on_cpu(*first);
  const Units units = cover_all(problem.division).units;
  const Progress progress = [&](double share) {
    passing_interruptions([&] { call.progress(share); });
  };

  const Plan plan = problem.plan(implementation);
  const Arrays own_inputs = plan.convert_inputs ? plan.convert_inputs(inputs) : inputs;
  const CallersArrays callers{
      call.is_on_gpu() ? inputs_on_device(order, files, own_inputs) : Views(),
      order.provide_outputs(plan.outputs)};
  auto rig = std::make_unique<DirectRig>(call, order.device, plan, own_inputs, units, callers);
  const double seconds = run_watched(*rig, {progress});
  Arrays outputs = rig->outputs();
  rig.reset();
  if (plan.convert_outputs) plan.convert_outputs(outputs);

  Simulation run{first, inputs, outputs};
  const Scout scout{
      .implementation = implementation,
      .units = units,
      .mount =
          [&](const Plan& tried, const Arrays& its_inputs, const Units& its_units) {
            return std::make_unique<DirectRig>(call, order.device, tried, its_inputs, its_units);
          },
      .announce = [&](const std::string& /*doing*/, double /*granted_seconds*/) { progress(0); },
      .progress = progress,
      .adopt =
          [&](const auto& better, const Arrays& its_inputs, const Arrays& its_outputs) {
            run = {better, its_inputs, its_outputs, {}, false};
          }};
  const Settled settled = settle(*first, scout, inputs, outputs, seconds);
  judge(run, implementation);
  settled.apply_to(run.record);
  return run;
}

}  // namespace reprise::python
