// `validate --expected DIR --got DIR`: compare outputs that already exist.
#include <fmt/format.h>

#include <algorithm>

#include "harness/agreement/array_check.hpp"
#include "harness/agreement/diagnosis.hpp"
#include "harness/arrays/array_file.hpp"
#include "harness/arrays/text_table.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/screen.hpp"
#include "harness/ports/exchange.hpp"
#include "harness/ports/spec.hpp"
#include "harness/report/conclude.hpp"
#include "harness/support/host.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

// Nothing is known of the work behind the numbers.
constexpr double assumed_operations = 1e4;
// Numbers with fewer digits are more likely exact than rounded.
constexpr int least_printed_digits = 6;

// By their names without extensions.
std::map<std::string, Path> array_files(const Path& folder) {
  if (!fs::is_directory(folder))
    throw InputError(fmt::format("'{}' is not a folder", folder.string()));
  std::map<std::string, Path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().stem();
    if (!format_of(entry.path()) || name.starts_with('.')) continue;
    if (const auto [other, is_new] = files.emplace(name, entry.path()); !is_new) {
      if (format_of(other->second) != FileFormat::npy &&
          format_of(entry.path()) != FileFormat::npy) {
        throw InputError(fmt::format("'{}' and '{}' have one name", other->second.string(),
                                     entry.path().string()));
      }
      if (format_of(entry.path()) == FileFormat::npy) other->second = entry.path();
    }
  }
  return files;
}

struct Expected {
  Array array;
  Accuracy accuracy;
};

Expected read_undescribed(const Path& path) {
  if (format_of(path) == FileFormat::raw)
    throw InputError(
        fmt::format("'{}' is raw: give its type and shape with --spec", path.string()));
  if (format_of(path) == FileFormat::npy) {
    const Array array = ArrayFile(path).read();
    const DType dtype = array.spec().dtype;
    return {is_integer(dtype) && dtype != DType::boolean
                ? array
                : array.converted(is_complex(dtype) ? DType::c128 : DType::f64),
            {dtype, element_bytes(dtype) == 2 ? 1 : assumed_operations}};
  }
  const auto [values, digits] = read_text_table(path);
  const bool whole = std::ranges::all_of(values.values<double>(),
                                         [](double value) { return value == std::trunc(value); });
  return {values,
          {DType::f64, assumed_operations,
           digits >= least_printed_digits && !whole ? std::optional(digits) : std::nullopt}};
}

std::map<std::string, Expected> read_expected(const OutputsRequest& request) {
  const std::map<std::string, Path> files = array_files(request.expected);
  std::map<std::string, Expected> expected;
  if (request.spec.empty()) {
    for (const auto& [name, path] : files) expected.emplace(name, read_undescribed(path));
    expected.erase("seconds");
    if (expected.empty()) {
      throw InputError(
          fmt::format("'{}' holds no output in a .npy, .txt, .csv, .tsv, .dat, .bin or .raw file",
                      request.expected));
    }
    return expected;
  }
  const Spec spec = read_spec(request.spec);
  for (const auto& [name, shape] :
       specs_of(spec.outputs, Parameters(spec.parameters, request.settings))) {
    const SpecArray& output = spec.outputs.at(name);
    if (output.estimated())
      throw InputError(
          fmt::format("'{}' is statistical, which takes many runs of both programs", name));
    if (!files.contains(name))
      throw InputError(fmt::format("'{}' has no file for '{}'", request.expected, name));
    expected.emplace(
        name, Expected{read_array(files.at(name), shape, *format_of(files.at(name))),
                       {output.dtype, output.operations.value_or(assumed_operations), output.digits,
                        output.check == SpecCheck::exact ? 0.0 : output.tolerance}});
  }
  return expected;
}

void compare(const std::string& name, const Expected& expected,
             const std::map<std::string, Path>& files, RunRecord& run) {
  try {
    if (!files.contains(name)) throw InputError(fmt::format("{} is missing", name));
    const Array got = read_array(files.at(name), expected.array.spec(), *format_of(files.at(name)));
    run.checks.push_back(check_array(name, got, expected.array, expected.accuracy));
    if (!run.checks.back().passed)
      std::ranges::move(diagnose(name, got, expected.array, expected.accuracy.precision),
                        std::back_inserter(run.diagnosis));
  } catch (const InputError& error) {
    run.checks.push_back(
        {.name = name, .reason = "it is there, with the right shape", .detail = error.what()});
  }
}

}  // namespace

int validate_outputs_command(const Invocation& invocation, const OutputsRequest& request) {
  const std::map<std::string, Path> files = array_files(request.got);
  if (!request.output.empty()) require_report_file(request.output, {});
  const Screen screen(request.output);
  RunRecord run{
      .impl = port_name, .role = Role::port, .processor = Processor::cpu, .status = Status::pass};
  for (auto [name, expected] : read_expected(request)) {
    if (!request.precision.empty() && !is_integer(expected.accuracy.precision)) {
      expected.accuracy.precision = dtype_named(request.precision);
      if (expected.accuracy.precision == DType::f16) expected.accuracy.operations = 1;
    }
    if (request.tolerance) expected.accuracy.tolerance = request.tolerance;
    run.diagnosis.clear();
    compare(name, expected, files, run);
    const Check& check = run.checks.back();
    screen.print(wrap(check.passed ? fmt::format("pass  {}: error {:.2g}, limit {:.2g} ({})", name,
                                                 *check.error, check.limit, check.reason)
                                   : "fail  " + check.detail,
                      6));
    for (const std::string& sentence : run.diagnosis) screen.print(wrap("      " + sentence, 6));
    if (!check.passed && !run.reason) {
      run.status = Status::fail;
      run.reason = check.detail;
    }
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(request.expected)) {
    if (std::ranges::count(run.checks, entry.path().stem().string(), &Check::name) > 0) continue;
    screen.print(fmt::format("not compared: {}\n", entry.path().filename().string()));
  }
  CaseRecord record{
      .workload = "outputs", .name = "given", .repeat = invocation.command, .runs = {run}};
  conclude(record);
  const EnergySource idle{.reason = "nothing was run"};
  screen.deliver({{.no_gpu_reason = idle.reason,
                   .cpu = cpu_model(),
                   .cores = usable_cores(),
                   .gpu_energy = idle,
                   .cpu_energy = idle},
                  invocation.executable,
                  invocation.command,
                  std::nullopt,
                  {record}},
                 fmt::format("\nVerdict: the outputs {}.\n", run.reason ? "differ" : "agree"));
  return static_cast<int>(exit_status({record}));
}

}  // namespace reprise::harness
