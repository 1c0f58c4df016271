// `compare`, `history` and `render`: the commands that read saved results and run nothing.
#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/outputs.hpp"
#include "harness/cli/study_reports.hpp"
#include "harness/core/compare/result_sources.hpp"
#include "harness/core/report/ratios.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/sections.hpp"
#include "harness/runner/render/summaries.hpp"

namespace reprise::harness {
namespace {

// Only on the claims whose cases are there.
std::vector<ClaimVerdict> verdicts_on(const Collection& collection, const Workloads& workloads) {
  const PublishedPeaks peaks = read_published_peaks();
  std::vector<ClaimVerdict> verdicts;
  for (const std::string& name : workloads.names()) {
    if (std::ranges::count(collection.cases, name, &CaseRecord::workload) == 0) continue;
    for (const Claim& claim : read_claims(workloads.find(name))) {
      if (cases_of(claim, collection.cases).empty()) continue;
      verdicts.push_back(judge_claim(claim, collection.machine(), collection.cases, peaks));
    }
  }
  return verdicts;
}

// Reports of earlier releases have none.
void add_programs_timed_apart(Collection& collection, const Workloads& workloads) {
  for (CaseRecord& record : collection.cases) {
    if (!record.timed_apart.empty() || std::ranges::count(workloads.names(), record.workload) == 0)
      continue;
    record.timed_apart =
        timed_apart(workloads.find(record.workload), record.params, collection.machine());
    set_ratios(record);
  }
}

bool is_a_study_on_two_machines(const ResultFiles& before, const ResultFiles& after) {
  if (before.files.empty() || after.files.empty()) return false;
  const auto hardware = [](const ResultFiles& side) {
    Facts setup = side.files.front().setup;
    return std::pair(setup["CPU"], setup["GPU"]);
  };
  const Path& file = after.files.front().path;
  return hardware(before) != hardware(after) &&
         start_of(file).find(report_schema) != std::string::npos &&
         holds_one_study(read_report(file).cases);
}

render::Document workloads_page(Collection& collection, const Workloads& workloads) {
  add_programs_timed_apart(collection, workloads);
  const std::vector<ClaimVerdict> verdicts = verdicts_on(collection, workloads);
  render::Document page{"reprise report", {render::overview_section(collection, verdicts)}};
  if (!verdicts.empty()) page.sections.push_back(render::claims_section(verdicts));
  std::ranges::move(render::figure_sections(collection.cases), std::back_inserter(page.sections));
  return page;
}

// Empty if all are reprise's reports, which have a page of their own.
std::optional<ResultFiles> with_other_tools_results(const std::vector<std::string>& places) {
  const auto starts_as_ours = [](const ResultSource& source) {
    return start_of(source.path).find("\"schema\"") != std::string::npos;
  };
  if (std::ranges::all_of(result_sources_in(places), starts_as_ours)) return std::nullopt;
  ResultFiles results = read_results(places, Clock::real);
  const auto is_ours = [](const ResultFile& file) { return file.tool.empty(); };
  if (std::ranges::all_of(results.files, is_ours)) return std::nullopt;
  return results;
}

void add_history(render::Document& page, const std::vector<std::string>& places) {
  if (places.empty()) return;
  page.sections.push_back(
      render::history_section(trace_history(read_results(places, Clock::real), GateRules(), true)));
}

int render_summaries(const RenderRequest& request, const ResultFiles& results,
                     const Outputs& outputs) {
  const render::Summaries all = summarise_benchmarks(results.files);
  render::Document page{"reprise report", {render::summaries_section(all, results)}};
  add_history(page, request.history);
  outputs.deliver(
      page, {{"junit", [&] { return render::to_junit(all); }},
             {"csv", [&] { return render::to_csv(all); }},
             {"github-action-benchmark", [&] { return render::to_github_action_benchmark(all); }},
             {"bencher", [&] { return render::to_bencher(all); }}});
  return static_cast<int>(ExitStatus::held);
}

}  // namespace

int compare_command(const CompareRequest& request) {
  Outputs outputs(request.output, {"junit", "json"});
  ResultFiles before = read_results(request.before, request.clock);
  ResultFiles after = read_results(request.after, request.clock);
  const bool wants_verdicts = is_a_study_on_two_machines(before, after);
  Comparison comparison =
      compare(std::move(before), std::move(after), request.rules, request.scope);
  if (wants_verdicts) {
    comparison.warnings.emplace_back(
        "this asks only if the second machine is slower: `reprise reproduce --spec STUDY --from A "
        "--from B` sets their verdicts side by side");
  }
  if (request.before == request.after)
    comparison.warnings.emplace_back("both sides are the same files");
  outputs.also_print("text");
  outputs.deliver({"reprise compare", {render::comparison_section(comparison)}},
                  {{"junit", [&] { return render::to_junit(comparison); }},
                   {"json", [&] { return render::to_json_text(comparison); }}});
  return static_cast<int>(comparison.exit_status());
}

int history_command(const HistoryRequest& request) {
  Outputs outputs(request.output, {"json"});
  const History history = trace_history(read_results(request.places, request.clock), request.rules,
                                        !request.by_name, request.scope);
  render::Section section = render::history_section(history);
  section.title.clear();
  outputs.also_print("text");
  outputs.deliver({"reprise history", {section}},
                  {{"json", [&] { return render::to_json_text(history); }}});
  return static_cast<int>(history.exit_status());
}

int render_command(const RenderRequest& request, const Workloads& workloads) {
  const Outputs outputs(request.output, {"junit", "csv", "github-action-benchmark", "bencher"});
  if (const std::optional<ResultFiles> results = with_other_tools_results(request.places))
    return render_summaries(request, *results, outputs);
  std::vector<render::Trial> trials = read_trials(request.places);
  Collection& collection = trials.front().collection;
  render::Document page;
  std::optional<render::Document> brief;
  if (holds_one_study(collection.cases)) {
    const render::Study study{.name = collection.cases.front().workload, .trials = trials};
    page = render::study_page(study);
    if (request.history.empty()) brief = render::study_brief(study);
  } else {
    page = workloads_page(collection, workloads);
  }
  add_history(page, request.history);
  const auto cases = [&]() -> const std::vector<CaseRecord>& {
    if (trials.size() > 1) throw InputError("that format holds the results of one machine");
    return collection.cases;
  };
  outputs.deliver(
      page,
      {{"junit", [&] { return render::to_junit(cases()); }},
       {"csv", [&] { return render::to_csv(cases()); }},
       {"github-action-benchmark", [&] { return render::to_github_action_benchmark(cases()); }},
       {"bencher", [&] { return render::to_bencher(cases()); }}},
      brief);
  return static_cast<int>(ExitStatus::held);
}

}  // namespace reprise::harness
