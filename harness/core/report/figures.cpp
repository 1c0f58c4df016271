#include "harness/core/report/figures.hpp"

#include <fmt/format.h>

#include "harness/core/report/names.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

int decimals_for(double value) {
  return value >= 100 ? 0 : value >= 10 ? 1 : 2;
}

}  // namespace

std::string rounded(double value) {
  if (value > 0 && value < 0.1) return fmt::format("{:.2g}", value);
  return fmt::format("{:.{}f}", value, decimals_for(value));
}

std::string ratio_text(const std::optional<Ratio>& ratio) {
  if (!ratio) return "-";
  return fmt::format("{}{:.{}f}", ratio->extrapolated ? "~" : "", ratio->value,
                     decimals_for(ratio->value));
}

std::string quantity_text(const std::optional<double>& value, std::string_view unit) {
  return value ? format_quantity(*value, unit) : "-";
}

std::string throughput_text(const std::optional<Throughput>& throughput) {
  if (!throughput) return "-";
  return format_quantity(throughput->value, throughput->unit == "bytes/s" ? "B/s" : "/s");
}

std::string time_text(const std::optional<Timing>& seconds) {
  if (!seconds) return "-";
  return (seconds->extrapolated_by ? "~" : "") + format_quantity(seconds->median, "s");
}

std::string small_number_text(const std::optional<double>& value) {
  return !value ? "nan" : *value == 0 ? "0" : fmt::format("{:.1e}", *value);
}

std::string interval_text(const std::optional<Ratio>& ratio, std::string_view suffix) {
  if (!ratio) return "-";
  const char* mark = ratio->extrapolated ? "~" : "";
  if (ratio->low == ratio->high) return fmt::format("{}{}{}", mark, rounded(ratio->value), suffix);
  const bool needs_more = ratio->high - ratio->low < 0.02 * ratio->value || ratio->value < 0.1;
  const int decimals = decimals_for(ratio->value) + (needs_more && ratio->value < 100 ? 1 : 0);
  return fmt::format("{0}{1:.{5}f}{2} ({3:.{5}f}-{4:.{5}f})", mark, ratio->value, suffix,
                     ratio->low, ratio->high, decimals);
}

std::string parameters_text(const Values& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) {
    if (value.index() == 0) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, to_string(value));
  }
  return text;
}

std::string short_commit(const std::string& commit) {
  constexpr std::size_t digits = 10;
  if (commit.find_first_not_of("0123456789abcdef") < digits) return commit;
  return commit.substr(0, digits) + (commit.ends_with("-dirty") ? "-dirty" : "");
}

std::string summary_text(const std::vector<CaseRecord>& cases) {
  std::map<Status, int> counts;
  int gpu_runs_checked = 0;
  for (const CaseRecord& record : cases) {
    ++counts[record.status];
    for (const RunRecord& run : record.runs) {
      gpu_runs_checked += run.processor == Processor::gpu && !run.checks.empty() ? 1 : 0;
    }
  }
  std::string text = fmt::format("Cases: {} passed, {} failed", counts[Status::pass],
                                 counts[Status::fail] + counts[Status::error]);
  for (const Status status : {Status::inconclusive, Status::skipped}) {
    if (counts[status] > 0) text += fmt::format(", {} {}", counts[status], name_of(status));
  }
  return text + (gpu_runs_checked > 0 ? fmt::format(". GPU runs checked: {}.", gpu_runs_checked)
                                      : ". Note: nothing was checked on a GPU.");
}

}  // namespace reprise::harness
