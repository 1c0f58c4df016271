// `validate --expected DIR --got DIR`: compare outputs that already exist.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/agreement/array_check.hpp"
#include "harness/agreement/diagnosis.hpp"
#include "harness/arrays/array_file.hpp"
#include "harness/arrays/hash.hpp"
#include "harness/arrays/text_table.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/report_destination.hpp"
#include "harness/cli/screen.hpp"
#include "harness/ports/exchange.hpp"
#include "harness/ports/spec.hpp"
#include "harness/report/conclude.hpp"
#include "harness/support/commit.hpp"
#include "harness/support/file_roles.hpp"
#include "harness/support/host.hpp"
#include "harness/support/host_facts.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

// Nothing is known of the work behind the numbers.
constexpr double assumed_operations = 1e4;
// Numbers with fewer digits are more likely exact than rounded.
constexpr int least_printed_digits = 6;

std::set<Path> files_in(const Path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

std::set<Path> files_below(const Path& folder) {
  std::set<Path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.insert(entry);
  }
  return files;
}

// Hidden files and a program's own time are no results. Nor, with a spec, is what it does not name.
bool is_result(const Path& name, const OutputsRequest& request) {
  const auto is_hidden = [](const Path& part) { return part.string().starts_with('.'); };
  return request.spec.empty() && name.stem() != "seconds" && std::ranges::none_of(name, is_hidden);
}

// The file of that name or else, in any format, the one of that stem.
Path find_file(const Path& folder, const Path& name) {
  if (fs::exists(folder / name)) return folder / name;
  std::set<Path> found = files_in(folder);
  std::erase_if(found,
                [&](const Path& path) { return path.stem() != name.stem() || !format_of(path); });
  if (found.size() == 1) return *found.begin();
  throw InputError(fmt::format("{} is missing from '{}'{}", name.stem().string(), folder.string(),
                               found.empty() ? "" : ", where several other files have its stem"));
}

struct Expected {
  Path path;
  Array array;
  Accuracy accuracy;
  std::string headings;
};

Expected read_undescribed(const Path& path) {
  if (format_of(path) == FileFormat::raw)
    throw InputError(
        fmt::format("'{}' is raw: give its type and shape with --spec", path.string()));
  if (format_of(path) == FileFormat::npy) {
    const Array array = ArrayFile(path).read();
    const DType dtype = array.spec().dtype;
    const bool counts = is_integer(dtype) && dtype != DType::boolean;
    return {path,
            counts ? array : array.converted(is_complex(dtype) ? DType::c128 : DType::f64),
            {dtype, element_bytes(dtype) == 2 ? 1 : assumed_operations}};
  }
  const auto [values, digits, headings, lines_above, marks] = read_text_table(path);
  return {path,
          values,
          {.operations = assumed_operations,
           .digits = digits >= least_printed_digits ? std::optional(digits) : std::nullopt,
           .is_table = true},
          headings};
}

std::vector<Expected> read_expected(const OutputsRequest& request) {
  std::vector<Expected> expected;
  if (request.spec.empty()) {
    for (const Path& path : files_in(request.expected)) {
      if (format_of(path) && path.stem() != "seconds" && !path.stem().string().starts_with('.'))
        expected.push_back(read_undescribed(path));
    }
    if (!expected.empty()) return expected;
    throw InputError(
        fmt::format("'{}' holds no output in a .npy, .txt, .csv, .tsv, .dat, .bin or .raw file",
                    request.expected));
  }
  const Spec spec = read_spec(request.spec);
  for (const auto& [name, shape] :
       specs_of(spec.outputs, Parameters(spec.parameters, request.settings))) {
    const SpecArray& output = spec.outputs.at(name);
    if (output.estimated())
      throw InputError(
          fmt::format("'{}' is statistical, which takes many runs of both programs", name));
    const Path path = find_file(request.expected, file_name(name, output.format));
    expected.push_back({path,
                        read_array(path, shape, *format_of(path)),
                        {output.dtype, output.operations.value_or(assumed_operations),
                         output.digits, output.check == SpecCheck::exact ? 0.0 : output.tolerance,
                         format_of(path) == FileFormat::text}});
  }
  return expected;
}

// Adds the check to `run`, and returns what else there is to say.
std::vector<std::string> compare(const Expected& expected, const Path& folder, RunRecord& run) {
  const std::string name = expected.path.stem();
  try {
    const Path path = find_file(folder, expected.path.filename());
    const bool is_text = format_of(path) == FileFormat::text;
    const Array got = read_array(path, expected.array.spec(), *format_of(path));
    const Check& check =
        run.checks.emplace_back(check_array(name, got, expected.array, expected.accuracy));
    std::vector<std::string> remarks;
    if (!check.passed) remarks = diagnose(name, got, expected.array, expected.accuracy.precision);
    if (!check.passed && (is_text || expected.accuracy.is_table) &&
        check.error.value_or(1) < 1e-3) {
      remarks.emplace_back(
          "if that is only the rounding of printed digits, allow for it with --tolerance");
    }
    if (is_text && !expected.headings.empty() &&
        read_text_table(path).headings != expected.headings) {
      run.missing = remarks.emplace_back(
          fmt::format("not compared, but different: the heading{:.200}", expected.headings));
    }
    return remarks;
  } catch (const InputError& error) {
    run.checks.push_back(
        {.name = name, .reason = "it is there, with the right shape", .detail = error.what()});
    return {};
  }
}

}  // namespace

int validate_outputs_command(const Invocation& invocation, const OutputsRequest& request) {
  for (const std::string& folder : {request.expected, request.got}) {
    if (!fs::is_directory(folder)) throw InputError(fmt::format("'{}' is not a folder", folder));
  }
  if (fs::equivalent(request.expected, request.got))
    throw InputError("--expected and --got are the same folder");
  std::set<Path> uncompared = files_below(request.expected);
  for (const std::set<Path>& files : {uncompared, files_below(request.got)})
    std::ranges::for_each(files, note_input);
  std::optional<ReportDestination> destination;
  if (!request.output.empty()) destination.emplace(request.output);
  const Screen screen(request.output == "-");
  RunRecord run{
      .impl = port_name, .role = Role::port, .processor = Processor::cpu, .status = Status::pass};
  for (Expected& expected : read_expected(request)) {
    if (!request.precision.empty() && !is_integer(expected.accuracy.precision)) {
      expected.accuracy.precision = dtype_named(request.precision);
      if (expected.accuracy.precision == DType::f16) expected.accuracy.operations = 1;
    }
    if (request.tolerance) expected.accuracy.tolerance = request.tolerance;
    const std::vector<std::string> remarks = compare(expected, request.got, run);
    uncompared.erase(expected.path);
    const Check& check = run.checks.back();
    screen.print(wrap(check.passed
                          ? fmt::format("pass  {}: error {:.2g}, limit {:.2g} ({})", check.name,
                                        *check.error, check.limit, check.reason)
                          : "fail  " + check.detail,
                      6));
    for (const std::string& sentence : remarks)
      screen.print(wrap("      " + run.diagnosis.emplace_back(sentence), 6));
    if (!check.passed && !run.reason) {
      run.status = Status::fail;
      run.reason = check.detail;
    }
  }
  for (const Path& path : uncompared) {
    const Path name = path.lexically_relative(request.expected);
    const std::string digest = hash_file(path);
    if (!digest.empty() && digest == hash_file(request.got / name)) {
      screen.print(fmt::format("pass  {}: the same bytes\n", printable(name)));
      continue;
    }
    screen.print(fmt::format("not compared: {}\n", printable(name)));
    if (is_result(name, request))
      run.missing =
          fmt::format("{} was not read, and is missing or has other bytes", name.string());
  }
  CaseRecord record{
      .workload = "outputs", .name = "given", .repeat = invocation.command, .runs = {run}};
  conclude(record);
  const EnergySource idle{.reason = "nothing was run"};
  screen.print(fmt::format("\nVerdict: {}.\n", run.reason ? "the outputs differ"
                                               : run.missing
                                                   ? "inconclusive: " + printable(*run.missing)
                                                   : "the outputs agree"));
  if (destination)
    screen.print(destination->store({.machine = {.no_gpu_reason = idle.reason,
                                                 .cpu = cpu_model(),
                                                 .cores = usable_cores(),
                                                 .gpu_energy = idle,
                                                 .cpu_energy = idle},
                                     .executable = invocation.executable,
                                     .command = invocation.command,
                                     .cases = {record},
                                     .users_commit = commit_of({request.got, "."})},
                                    /*is_whole=*/true));
  return static_cast<int>(exit_status({record}));
}

}  // namespace reprise::harness
