// What python/reprise/kernels/_simulation.py calls, for any workload.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "harness/core/support/host.hpp"
#include "python/_reprise/kernels/simulate.hpp"

namespace reprise::python {
namespace {

using Operands = std::map<std::string, Operand>;
using Texts = std::map<std::string, std::string>;

// The GIL guards the modules as they load.
const harness::Workloads& only_workload(std::string_view name) {
  static const harness::Workloads all;
  static std::map<std::string_view, harness::Workloads> each;
  const harness::Workload& workload = all.find(name);
  return each.try_emplace(workload.name, workload).first->second;
}

harness::Case case_of(const harness::Workload& workload, const Texts& settings,
                      std::string_view seed, const std::optional<std::string>& time_limit) {
  // With none but the reference named, no memory is set aside for checking the others.
  harness::Case task{.workload = workload.name,
                     .seed = harness::parse_seed(seed),
                     .impls = {workload.implementations.front().name},
                     .is_timed = false};
  for (const auto& [key, value] : settings) task.settings.push_back({key, value});
  if (time_limit) task.time_limit = harness::parse_seconds("time_limit", *time_limit);
  return task;
}

Simulation run_case(const Place& place, std::string_view name, const Texts& settings,
                    const Operands& files, std::string_view seed,
                    const std::optional<std::string>& time_limit,
                    const std::vector<std::string>& preferred,
                    const std::optional<nb::callable>& provide) {
  const harness::Workloads& only = only_workload(name);
  Order order{only, case_of(only.find(name), settings, seed, time_limit), files, preferred,
              std::get<2>(place)};
  Operands provided;
  Simulation simulation;
  try {
    run(place, /*is_worth_gpu=*/true, [&](Call& call) {
      order.provide_outputs = [&](const harness::Specs& specs) {
        harness::Views views;
        if (!provide) return views;
        const nb::gil_scoped_acquire gil;
        for (const auto& [output, spec] : specs) {
          provided[output] = nb::cast<Operand>((*provide)(output, spec.shape, name_of(spec.dtype)));
          views[output] = call.write(provided[output]);
        }
        return views;
      };
      simulation = simulate(call, order);
    });
  } catch (const Interruption& interruption) {
    std::rethrow_exception(interruption.error);
  }
  return simulation;
}

// They share the memory.
nb::dict outputs_of(const Simulation& simulation) {
  nb::dict arrays;
  for (const auto& [name, array] : simulation.outputs) {
    const nb::capsule owner(new harness::Array(array),
                            [](void* held) noexcept { delete static_cast<harness::Array*>(held); });
    const std::vector<std::size_t> shape(array.spec().shape.begin(), array.spec().shape.end());
    arrays[name.c_str()] = nb::ndarray<nb::numpy>(array.data(), shape.size(), shape.data(), owner,
                                                  nullptr, dlpack_type(array.spec().dtype));
  }
  return arrays;
}

auto observables_of(const Simulation& simulation) {
  std::map<std::string, std::pair<std::optional<double>, std::optional<double>>> found;
  for (const auto& [name, each] : simulation.record.observables)
    found[name] = {each.value, each.error};
  return found;
}

// What the command line's table has under the run.
std::vector<std::string> remarks_of(const Simulation& simulation) {
  std::vector<std::string> remarks = simulation.record.diagnosis;
  for (const harness::Check& check : simulation.record.checks) {
    if (check.passed && !check.detail.empty()) remarks.push_back(check.detail);
  }
  return remarks;
}

nb::dict files_of(const Simulation& simulation) {
  harness::Problem::Files files;
  {
    const nb::gil_scoped_release without_gil;
    const Threads all_cores(harness::usable_cores());
    files = simulation.prepared->problem().files(simulation.inputs, simulation.outputs);
  }
  nb::dict contents;
  for (const auto& [name, bytes] : files)
    contents[name.c_str()] = nb::bytes(bytes.data(), bytes.size());
  return contents;
}

void fill(const Place& place, const Operand& array, const Operand& values) {
  if (array.view.spec != values.view.spec) throw std::logic_error("the two arrays differ");
  run(place, /*is_worth_gpu=*/false,
      [&](Call& call) { call.copy(array.view.data, values.view.data, values.view.spec.bytes()); });
}

}  // namespace
}  // namespace reprise::python

NB_MODULE(simulation, module) {
  using namespace reprise::python;
  nb::class_<Simulation>(module, "Simulation")
      .def_ro("is_first_run", &Simulation::is_first_run)
      .def_prop_ro("implementation", [](const Simulation& own) { return own.record.impl; })
      .def_prop_ro("fault", [](const Simulation& own) { return own.record.reason; })
      .def("parameters", [](const Simulation& own) { return own.prepared->parameters().values(); })
      .def("outputs", outputs_of)
      .def("observables", observables_of)
      .def("remarks", remarks_of)
      .def("files", files_of);
  define(module, "simulate", run_case, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
         nb::arg().none(), nb::arg(), nb::arg().none());
  define(module, "fill", fill);
}
