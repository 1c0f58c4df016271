#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/compare/formats.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/report/pool.hpp"
#include "harness/core/report/ratios.hpp"
#include "harness/core/report/study_run.hpp"

namespace reprise::harness {
namespace {

constexpr double errors_across_interval = 2 * 1.96;
constexpr double memory_page_bytes = 2 << 20;  // The CUDA driver's, and a huge page on the host.
constexpr std::size_t shown_digits = 12;       // Of a hash.

bool has_failed(const RunRecord& run) {
  return is_failure(run.status) || any_failed(run.checks);
}

void set_state(Observation& measurement, const CaseRecord& record, const RunRecord& run) {
  const bool unexplained =
      is_failure(record.status) && std::ranges::none_of(record.runs, has_failed);
  if (has_failed(run) || unexplained) {
    measurement.state = Observation::State::failed;
  } else if (run.status == Status::skipped ||
             (run.status == Status::known_limit && !is_swept(run))) {
    measurement.state = Observation::State::skipped;
  }
  measurement.unsure = run.status == Status::inconclusive;
  measurement.reason = (unexplained ? record.reason : run.reason).value_or("a check failed");
}

Facts parameters_of(const CaseRecord& record) {
  Facts parameters;
  for (const auto& [name, value] : record.params) {
    parameters[name] = value.index() == 0 ? "unset" : to_string(value);
  }
  return parameters;
}

Facts input_of(const CaseRecord& record) {
  Facts input{{"seed", std::to_string(record.seed.value)}};
  if (record.input_hash) input["input hash"] = record.input_hash->substr(0, shown_digits);
  return input;
}

// Earlier releases have it only in words, and for the case.
std::string part_checked(const CaseRecord& record, const RunRecord& run) {
  if (!run.compared) return record.checked == whole_case ? "" : record.checked.value_or("");
  const bool is_whole = run.compared->with_reference >= run.compared->count;
  return is_whole ? "" : std::to_string(run.compared->with_reference);
}

Time time_of(const Timing& timing) {
  return {timing.median, std::log(timing.high / timing.low) / errors_across_interval};
}

std::string hardware_under(const Machine& machine, bool is_on_gpu) {
  return is_on_gpu && machine.gpu ? machine.gpu->name : machine.cpu;
}

Observation measurement_of(const Machine& machine, const CaseRecord& record, const RunRecord& run) {
  Observation measurement{
      .benchmark = record.label() + "/" + run.impl,
      .is_peer = run.role == Role::peer,
      .spoilt = run.missing,
      .joules = run.energy.joules,
      .bytes = run.peak_memory_bytes,
      .bytes_step = memory_page_bytes,
      // A program's wall time goes by the host, whether or not it was traced.
      .hardware = hardware_under(machine, run.processor == Processor::gpu && !is_a_process(run)),
      .problem = record.label(),
      .parameters = parameters_of(record),
      .input = input_of(record)};
  set_state(measurement, record, run);
  if (run.seconds)
    measurement.times[is_a_process(run) ? Method::whole_process : Method::only_one] =
        time_of(*run.seconds);
  if (run.trace) measurement.kernels = run.trace->kernels;
  if (run.seconds && run.processor == Processor::cpu) measurement.cpu_time = {run.seconds->cpu};
  if (is_swept(run)) measurement.counters["error"] = relative_error_of(run).value_or(NAN);
  measurement.part_checked = part_checked(record, run);
  // Whether there is a witness, and which, depends on the machine and the options.
  for (const Check& check : run.checks) {
    if (check.against != Against::witness) measurement.checks[check.name] = check;
  }
  return measurement;
}

// By benchmark, the cause for each program on the GPU that lost its records in any repetition.
Facts lost_traces(const Report& report) {
  Facts causes;
  for (const CaseRecord& record : pool_repetitions(report.cases)) {
    for (const RunRecord& run : record.runs) {
      if (run.processor == Processor::gpu && run.unmeasured.contains("trace"))
        causes[record.label() + "/" + run.impl] = run.unmeasured.at("trace");
    }
  }
  return causes;
}

// A program's start-up hides these, so each is a benchmark of its own.
void add_scopes(const Machine& machine, const RunRecord& run, const Observation& whole,
                const Facts& lost, std::vector<Observation>& measurements) {
  for (const char* name : {scope::kernel, scope::printed}) {
    if (std::string_view(name) == scope::kernel && lost.contains(whole.benchmark)) {
      measurements.push_back({.benchmark = whole.benchmark + "/" + name,
                              .state = Observation::State::skipped,
                              .reason = lost.at(whole.benchmark)});
      continue;
    }
    const auto found = run.scopes.find(name);
    if (found == run.scopes.end() || whole.state != Observation::State::passed) continue;
    measurements.push_back({.benchmark = whole.benchmark + "/" + name,
                            .is_peer = whole.is_peer,
                            .times = {{Method::only_one, time_of(found->second)}},
                            .kernels = whole.kernels,
                            .hardware = hardware_under(machine, run.processor == Processor::gpu),
                            .problem = whole.problem,
                            .parameters = whole.parameters,
                            .input = whole.input});
  }
}

}  // namespace

ResultFile from_report(const Report& report) {
  const Machine& machine = report.machine;
  const Origin& origin = report.origin;
  ResultFile file{.date = origin.date,
                  .commit = origin.commit.value_or(""),
                  .setup = {{"host", origin.host_name},
                            {"CPU", machine.cpu},
                            {"number of cores", std::to_string(machine.cores)},
                            {"GPU", machine.gpu ? machine.gpu->name : "none"},
                            {"build type", origin.build_type},
                            {"compiler", origin.compiler}},
                  .interrupted = report.interrupted};
  if (origin.toolkit) file.setup["toolkit"] = *origin.toolkit;
  if (machine.gpu && machine.gpu->driver) file.setup["driver"] = *machine.gpu->driver;
  const Facts lost = lost_traces(report);
  for (const auto& [benchmark, cause] : lost)
    file.warnings.push_back(fmt::format("{} has no kernel times: {}", benchmark, cause));
  for (const CaseRecord& record : report.cases) {
    if (record.spec_hash) file.specs[record.workload] = record.spec_hash->substr(0, shown_digits);
    for (const RunRecord& run : record.runs) {
      const Observation whole = measurement_of(machine, record, run);
      file.measurements.push_back(whole);
      add_scopes(machine, run, whole, lost, file.measurements);
    }
  }
  return file;
}

}  // namespace reprise::harness
