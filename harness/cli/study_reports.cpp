#include "harness/cli/study_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "harness/core/report/pool.hpp"
#include "harness/core/report/record_json.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/core/support/text.hpp"
#include "harness/runner/ports/port.hpp"

namespace reprise::harness {
namespace {

// What two reports must share to be process runs of one trial.
auto circumstances_of(const Report& report) {
  const auto hashed = std::ranges::find_if(
      report.cases, [](const CaseRecord& record) { return record.program_hash.has_value(); });
  std::vector<std::string> commands;
  if (hashed != report.cases.end()) {
    commands = {*hashed->program_hash, hashed->spec_hash.value_or("")};
    for (const RunRecord& run : hashed->runs) commands.push_back(run.code.value_or(Code()).command);
  }
  return std::tuple(hardware_of(report.machine), report.machine.cores,
                    report.shard ? "" : report.origin.host_name, commands);
}

std::string trial_name(std::size_t index) {
  return fmt::format("machine {}", index + 1);
}

void require_a_page_or_nothing(const Path& page) {
  std::error_code absent;
  const auto kind = std::filesystem::status(page, absent);
  if (!exists(kind) || (is_regular_file(kind) && std::filesystem::is_empty(page, absent))) return;
  if (start_of(page).find(fmt::format(R"(content="{}")", render::study_generator)) ==
      std::string::npos)
    throw InputError(fmt::format("'{}' is a file of another kind", page.string()));
}

}  // namespace

bool holds_one_study(const std::vector<CaseRecord>& cases) {
  // Unlike a spec's, its implementations have names of their own. The reference has its code.
  const auto shows_it = [](const CaseRecord& record) {
    return record.runs.size() > 1 && record.runs.front().code &&
           (record.runs.size() > 2 || record.runs.back().impl != port_name);
  };
  return std::ranges::any_of(cases, shows_it) &&
         std::ranges::count(cases, cases.front().workload, &CaseRecord::workload) ==
             std::ssize(cases);
}

std::vector<render::Trial> read_trials(const std::vector<std::string>& places,
                                       const std::string& study) {
  const std::vector<Path> files = json_files_in(places);
  std::vector<decltype(circumstances_of(Report()))> seen;
  std::vector<std::vector<std::string>> groups;
  std::string name;
  for (const Path& file : files) {
    if (files.size() == 1) break;
    const Report report = read_report(file);
    if (report.cases.empty()) continue;  // A shard may have none.
    if (!study.empty() && std::ranges::count(report.cases, study, &CaseRecord::workload) == 0)
      continue;
    if (study.empty() && (!holds_one_study(report.cases) ||
                          (!name.empty() && name != report.cases.front().workload))) {
      groups.clear();
      break;
    }
    name = report.cases.front().workload;
    const auto place = std::ranges::find(seen, circumstances_of(report)) - seen.begin();
    if (place == std::ssize(seen)) {
      seen.push_back(circumstances_of(report));
      groups.emplace_back();
    }
    groups[place].push_back(file);
  }
  if (groups.empty()) groups = {places};
  std::vector<render::Trial> trials;
  trials.reserve(groups.size());
  for (const std::vector<std::string>& group : groups)
    trials.push_back({trial_name(trials.size()), read_collection(group)});
  return trials;
}

render::Trial trial_of(const Report& report, const Path& file) {
  return {
      trial_name(0),
      {{file}, {report_from(Json::parse(format_report(report)))}, pool_repetitions(report.cases)}};
}

std::string store_page(const render::Study& study, const Path& report) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(report, absent)) return "";
  Path page = report;
  if (same_name(page.extension().string(), ".json")) page.replace_extension();
  page += ".html";
  try {
    require_a_page_or_nothing(page);
    claim_output(page);
    write_atomically(page, {to_html(render::study_page(study))});
  } catch (const InputError& error) {
    return wrap(printable(fmt::format("No page was written: {}. This prints it:", error.what())),
                2) +
           "  " +
           printable(
               shell_command({"reprise", "reproduce", "--spec=" + study.file.value().path.string(),
                              "--from=" + report.string(), "--format=html"})) +
           "\n";
  }
  return fmt::format("Page: {}\n", printable(page));
}

}  // namespace reprise::harness
