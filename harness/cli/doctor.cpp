// `doctor`: what this build and this machine can do, and which stored reports are out of date.
#include <fmt/format.h>

#include <iostream>
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/core/report/table.hpp"
#include "harness/core/support/build_info.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/runner/run/supervisor.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

void print_ceilings(const GpuInfo& gpu) {
  constexpr auto row = "  {:<24}{:>12}{:>12}\n";
  std::cout << fmt::format("     sm {}, {} multiprocessors, {} of memory, {} of L2\n\n",
                           gpu.compute_capability, gpu.multiprocessors,
                           format_quantity(static_cast<double>(gpu.memory_bytes), "B"),
                           format_quantity(static_cast<double>(gpu.l2_bytes), "B"))
            << fmt::format(row, "ceiling", "measured", "data sheet");
  for (const auto& [name, rate] : gpu.ceilings) {
    const auto peak = gpu.peaks.find(name);
    std::cout << fmt::format(row, name, format_quantity(rate, "/s"),
                             peak == gpu.peaks.end() ? "-" : format_quantity(peak->second, "/s"));
  }
}

struct Doubt {
  std::string text;
  ExitStatus status = ExitStatus::failed;
};

std::optional<Doubt> why_stale(const Path& file) {
  try {
    const Report report = read_report(file);
    if (report.interrupted || report.cases.empty())
      return Doubt{
          fmt::format("{}: incomplete: it was interrupted, or holds no case", file.string())};
    std::optional<Doubt> unknown;
    for (const CaseRecord& record : report.cases) {
      const auto& hashes = build_info().source_hashes;
      const auto ours = hashes.find(record.workload);
      if (ours == hashes.end() || !record.source_hash) {
        unknown = {fmt::format("{}: unknown: this build has no {}", file.string(), record.workload),
                   ExitStatus::inconclusive};
      } else if (ours->second != record.source_hash) {
        return Doubt{
            fmt::format("{}: stale: its {} came from other code", file.string(), record.workload)};
      }
    }
    return unknown;
  } catch (const InputError& error) {
    return Doubt{error.what()};
  }
}

}  // namespace

int doctor_command(const Invocation& invocation, int device) {
  const BuildInfo& build = build_info();
  std::cout << fmt::format("reprise {}, {} build, commit {}\n", build.version, build.build_type,
                           build.commit.empty() ? "unknown" : build.commit)
            << wrap(fmt::format("C++  {} {}", build.compiler, build.reference_flags), 5)
            << wrap(fmt::format("CUDA {} {}",
                                build.cuda_compiler.empty() ? "not built" : build.cuda_compiler,
                                build.cuda_flags),
                    5)
            << std::flush;
  const Machine machine = Supervisor(invocation.executable, {.device = device}).probe(true);
  std::cout << format_machine(machine);
  if (machine.gpu) print_ceilings(*machine.gpu);
  return 0;
}

int stale_results_command(const std::string& folder) {
  std::error_code unreadable;
  const fs::recursive_directory_iterator entries(folder, unreadable);
  if (unreadable) {
    throw InputError(fmt::format("cannot read the folder '{}': {}", folder, unreadable.message()));
  }
  std::set<Path> files;
  for (const fs::directory_entry& entry : entries) {
    if (same_name(entry.path().extension().string(), ".json")) files.insert(entry);
  }
  if (files.empty()) {
    std::cout << fmt::format("Inconclusive: '{}' holds no report.\n", printable(folder));
    return static_cast<int>(ExitStatus::inconclusive);
  }
  std::size_t current = 0;
  ExitStatus status = ExitStatus::held;
  for (const Path& file : files) {
    const auto reason = why_stale(file);
    if (reason) std::cout << printable(reason->text) << "\n";
    if (reason && status != ExitStatus::failed) status = reason->status;
    current += reason ? 0 : 1;
  }
  std::cout << fmt::format("{} of {} reports came from this build's code.\n", current,
                           files.size());
  return static_cast<int>(status);
}

}  // namespace reprise::harness
