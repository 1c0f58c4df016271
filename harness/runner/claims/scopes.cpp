#include "harness/runner/claims/scopes.hpp"

#include <fmt/format.h>

#include "harness/core/measure/sampling.hpp"
#include "harness/core/report/ratios.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr double notable_share = 0.1;
constexpr double least_of_two_cores = 1.3;

Timing stretched_to(Timing timing, double seconds) {
  extrapolate(timing, seconds / timing.median);
  timing.extrapolated_by.reset();
  return timing;
}

Timing of_a_call(const RunRecord& run, TimeScope scope) {
  const Timing& resident = *run.seconds;
  if (run.processor == Processor::cpu || scope == TimeScope::kernel) return resident;
  if (scope != TimeScope::wall)
    return run.trace ? stretched_to(resident, run.trace->wall_seconds) : resident;
  if (!run.end_to_end_seconds) throw Unmeasured(run.impl + " was not timed with its copies");
  return stretched_to(resident, *run.end_to_end_seconds);
}

std::string seconds_text(double seconds) {
  return format_quantity(seconds, "s");
}

std::optional<double> median_at(const RunRecord& run, const char* key) {
  return run.scopes.contains(key) ? std::optional(run.scopes.at(key).median) : std::nullopt;
}

void note_omissions(const RunRecord& run, TimeScope scope, std::vector<std::string>& notes) {
  const double counted = time_at(run, scope).median;
  const double wall = time_at(run, TimeScope::wall).median;
  const double copies = median_at(run, scope::copy).value_or(0);
  const double kernels = median_at(run, scope::kernel).value_or(0);
  // A printed time that is shorter than the two together cannot have both in it.
  const bool lacks_copies =
      scope == TimeScope::kernel || (scope == TimeScope::printed && counted < kernels + copies / 2);
  if (lacks_copies && copies > notable_share * counted) {
    notes.push_back(fmt::format("Copies: {} spends {} on them, beside the {} that count", run.impl,
                                seconds_text(copies), seconds_text(counted)));
  }
  if (scope == TimeScope::printed && counted < (1 - notable_share) * kernels) {
    notes.push_back(fmt::format("Timer: {} prints {}, and its kernels alone take {}", run.impl,
                                seconds_text(counted), seconds_text(kernels)));
  }
  if (is_a_process(run) && counted == median_at(run, scope::printed) &&
      fmt::format("{:.6g}", counted) == fmt::format("{:.1g}", counted)) {
    notes.push_back(fmt::format("Timer: {} prints {}, which may be rounded to one digit", run.impl,
                                seconds_text(counted)));
  }
  const double rest = wall - counted - (lacks_copies ? copies : 0);
  if (rest > notable_share * counted) {
    notes.push_back(
        fmt::format("{}: {} spends {} on {}, beside the {} that count",
                    is_a_process(run) ? "Set-up" : "Copies", run.impl, seconds_text(rest),
                    is_a_process(run) ? "starting, set-up and files" : "them and on launches",
                    seconds_text(counted)));
  }
}

}  // namespace

Timing time_at(const RunRecord& run, TimeScope scope) {
  if (!run.seconds) {
    throw Unmeasured(fmt::format("the time of {} was not measured{}", run.impl,
                                 run.missing ? ": " + *run.missing : ""));
  }
  if (!is_a_process(run)) return of_a_call(run, scope);
  if (scope == TimeScope::wall) return *run.seconds;
  const bool is_printed = scope == TimeScope::printed || run.processor == Processor::cpu;
  const char* key = is_printed                 ? scope::printed
                    : scope == TimeScope::span ? scope::span
                                               : scope::kernel;
  if (run.scopes.contains(key)) return run.scopes.at(key);
  if (!is_printed) {
    const auto cause = run.unmeasured.find("trace");
    throw Unmeasured(fmt::format("{} has no kernel times{}", run.impl,
                                 cause == run.unmeasured.end() ? "" : ": " + cause->second));
  }
  throw Unmeasured(
      fmt::format("{} {}prints no time that is known, and its wall time is of another scope: give "
                  "it a \"time\" pattern",
                  run.impl, scope == TimeScope::printed ? "" : "does no GPU work and "));
}

std::vector<std::string> what_is_left_out(const RunRecord& variant, const RunRecord* baseline,
                                          TimeScope scope, int cores) {
  std::vector<std::string> notes;
  // OpenMP's offloading, for one, falls back to the CPU without a word.
  if (variant.processor == Processor::cpu &&
      (scope == TimeScope::span || scope == TimeScope::kernel)) {
    notes.push_back(fmt::format("GPU: no work of {} was seen on one, so its {} counts",
                                variant.impl, is_a_process(variant) ? "printed time" : "call"));
  }
  try {
    note_omissions(variant, scope, notes);
  } catch (const Unmeasured&) {
    return notes;
  }
  if (baseline == nullptr || !baseline->seconds) return notes;
  if (is_a_process(*baseline) && baseline->processor == Processor::cpu && cores > 1 &&
      cores_used(*baseline->seconds) < least_of_two_cores) {
    notes.push_back(
        fmt::format("Cores: {} kept about one core busy, of the {} here", baseline->impl, cores));
  }
  const auto precision = [](const RunRecord& run) {
    return run.code ? run.code->precision : std::nullopt;
  };
  if (precision(variant) != precision(*baseline)) {
    constexpr auto unstated = "the precision of the outputs";
    notes.push_back(fmt::format("Precision: {} works in {}, and {} in {}", variant.impl,
                                precision(variant).value_or(unstated), baseline->impl,
                                precision(*baseline).value_or(unstated)));
  }
  return notes;
}

}  // namespace reprise::harness
