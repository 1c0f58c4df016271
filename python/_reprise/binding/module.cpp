#include "harness/core/support/build_info.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/ports/port.hpp"
#include "python/_reprise/binding/crossing.hpp"

namespace reprise::python {
namespace {

using namespace harness;

void translate(const std::exception_ptr& error, void* /*payload*/) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& bad) {
    PyErr_SetString(PyExc_ValueError, bad.what());
  } catch (const KeyboardInterrupt&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  }
}

// Ours that are no paper's design: the serial ones, and the first for the GPU.
std::tuple<std::vector<std::string>, std::optional<std::string>> own_implementations(
    const std::string& workload) {
  const Workloads workloads;
  std::vector<std::string> serial;
  for (const Implementation& implementation : workloads.find(workload).implementations) {
    if (implementation.role == Role::gpu) return {serial, implementation.name};
    if (implementation.role != Role::peer) serial.push_back(implementation.name);
  }
  return {serial, std::nullopt};
}

std::map<std::string, std::string> neutral_setting(const std::string& workload) {
  const Workloads workloads;
  std::map<std::string, std::string> settings;
  for (const auto& [name, text] : neutral_settings(workloads.find(workload))) settings[name] = text;
  return settings;
}

std::vector<std::string> list_parameters(const std::string& workload) {
  const Workloads workloads;
  std::vector<std::string> names;
  for (const Parameter& parameter : workloads.find(workload).parameters) {
    if (parameter.is_list) names.push_back(parameter.name);
  }
  return names;
}

}  // namespace
}  // namespace reprise::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own.
NB_MODULE(core, module) {
  using namespace reprise::python;
  nb::register_exception_translator(translate);
  module.attr("VERSION") = reprise::harness::build_info().version;
  module.attr("COMMAND") = reprise::harness::command_path().string();
  module.def("list_parameters", list_parameters);
  module.def("neutral_setting", neutral_setting);
  module.def("own_implementations", own_implementations);
  define_measuring(module);
  define_validating(module);
}
