// `list` and `describe`, which print what the workloads declare.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "harness/cli/commands.hpp"
#include "harness/core/report/names.hpp"
#include "harness/runner/cases/datasets.hpp"

namespace reprise::harness {
namespace {

void print_entry(const std::string& name, const std::string& text) {
  constexpr std::size_t name_width = 18;
  std::cout << wrap(fmt::format("  {:<{}} {}", name, name_width, text), name_width + 3);
}

void print_arrays(const std::string& title, const std::vector<ArrayHelp>& arrays) {
  if (!arrays.empty()) std::cout << "\n" << title << "\n";
  for (const auto& [name, help] : arrays) print_entry(name, help);
}

std::string parameter_text(const Parameter& parameter) {
  std::string text = fmt::format("{}. Takes {}", parameter.help, parameter.accepts());
  if (!parameter.unit.empty()) text += ", in " + parameter.unit;
  if (!parameter.default_value.empty()) text += "; default " + parameter.default_value;
  if (!parameter.common_name.empty()) text += ". Also called " + parameter.common_name;
  return text + ".";
}

}  // namespace

int list_command(const Workloads& workloads) {
  workloads.expect(workloads.names());
  for (const std::string& name : workloads.names())
    std::cout << wrap(fmt::format("{:<13} {}", name, workloads.find(name).summary), 14);
  return 0;
}

int describe_command(const Workload& workload) {
  std::cout << wrap(fmt::format("{}: {}", workload.name, workload.summary), 2);
  if (!workload.paper.empty()) std::cout << wrap("Paper: " + workload.paper, 2);
  std::cout << "\nParameters (--set KEY=VALUE)\n";
  for (const Parameter& parameter : workload.parameters) {
    print_entry(parameter.name, parameter_text(parameter));
  }
  std::cout << "\nImplementations (--impl NAME)\n";
  for (const Implementation& implementation : workload.implementations) {
    print_entry(implementation.name,
                fmt::format("[{}] {}", name_of(implementation.role), implementation.summary));
  }
  print_arrays("Inputs", workload.inputs);
  print_arrays("Outputs (--save DIR)", workload.outputs);
  print_arrays("A port's outputs (validate)",
               workload.porting.outputs.empty() ? workload.outputs : workload.porting.outputs);
  print_arrays("Observables", workload.observables);
  std::cout << "\nCases (--suite NAME, --case NAME)\n";
  for (const std::string& suite : builtin_suites) {
    print_entry(suite,
                fmt::format("{}", fmt::join(names_of(read_builtin_suite(workload, suite)), ", ")));
  }
  return 0;
}

}  // namespace reprise::harness
