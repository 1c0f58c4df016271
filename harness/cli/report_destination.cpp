#include "harness/cli/report_destination.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/inotify.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "harness/core/report/record_json.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

// A large report is not written after every short case, but for at most this share of the time.
constexpr double share_spent_writing = 0.1;
constexpr double negligible_seconds = 0.1;

}  // namespace

ReportDestination::ReportDestination(std::string output) : output_(std::move(output)) {
  if (is_standard_output()) return;
  claim_json_output(output_, report_schema);
  // It may be a port's settings, which its command does not name.
  const std::string start = start_of(output_);
  if (start.empty() || start.find(report_schema) != std::string::npos) return;
  if (const int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC); events >= 0)
    inotify_add_watch(readers_.emplace(events).get(), output_.c_str(), IN_OPEN);
}

void ReportDestination::require_unread() const {
  pollfd events{readers_ ? readers_->get() : -1, POLLIN};
  if (poll(&events, 1, 0) <= 0) return;
  throw InputError(
      fmt::format("the output would overwrite '{}', which was read during the run", output_));
}

void ReportDestination::resume(const std::vector<PreparedCase>& cases) {
  if (start_of(output_).find(R"("complete": false)") == std::string::npos) return;
  const Json stored = Json::parse(std::ifstream(output_), nullptr, /*allow_exceptions=*/false);
  if (!stored.is_object() || stored.contains("merged_from")) return;
  const Json listed = stored.value("cases", Json());
  const auto is_listed = [&, position = std::size_t{0}](const PreparedCase& prepared) mutable {
    const Json ours = prepared.blank_record();
    const Json& theirs = listed[position++];
    return std::ranges::all_of(
        std::array{"workload", "case", "params", "seed"},
        [&](const char* key) { return theirs.contains(key) && theirs[key] == ours[key]; });
  };
  holds_ours_ =
      listed.is_array() && listed.size() >= cases.size() && std::ranges::all_of(cases, is_listed);
}

void ReportDestination::set_earlier_aside() {
  if (holds_ours_ || earlier_ || start_of(output_).empty()) return;
  const Path name = name_for_earlier(output_);
  std::error_code failed;
  if (!fs::copy_file(output_, name, failed)) {
    const std::string cause = failed.message();
    fs::remove(name, failed);
    throw InputError(
        fmt::format("cannot keep the earlier report as '{}': {}", name.string(), cause));
  }
  earlier_ = name;
}

void ReportDestination::keep_progress(const Report& so_far) {
  if (is_standard_output() || fs::is_other(output_)) return;
  if (seconds_to_write_ > negligible_seconds + share_spent_writing * since_progress_.seconds())
    return;
  const Stopwatch clock;
  Report partial = so_far;
  partial.interrupted = "a kill, unless it still runs";
  try {
    store(partial, false);
  } catch (const InputError&) {
    return;
  }
  seconds_to_write_ = clock.seconds();
  since_progress_ = Stopwatch();
}

std::string ReportDestination::store(const Report& report, bool is_whole) {
  return store(format_report(report), is_whole, !report.cases.empty());
}

std::string ReportDestination::store(const std::string& text, bool is_whole, bool has_cases) {
  if (is_standard_output()) {
    if (!(std::cout << text << std::flush))
      throw InputError("cannot write the report to standard output");
    return "";
  }
  require_unread();
  readers_.reset();
  if (!has_cases && !start_of(output_).empty())
    return fmt::format("With no case to report, {} is left as it was.\n", output_);
  if (!is_whole) set_earlier_aside();
  write_atomically(output_, {text});
  holds_ours_ = true;
  if (is_whole && earlier_) fs::remove(*std::exchange(earlier_, std::nullopt));
  return fmt::format("Report: {}\n{}", output_,
                     earlier_ ? fmt::format("The earlier one: {}\n", earlier_->string()) : "");
}

}  // namespace reprise::harness
