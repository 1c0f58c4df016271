// `compare`, `history` and `render`: the commands that read saved results and run nothing.
#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/outputs.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/sections.hpp"

namespace reprise::harness {
namespace {

// Only on the claims whose cases are there.
std::vector<ClaimVerdict> verdicts_on(const Collection& collection, const Workloads& workloads) {
  std::vector<ClaimVerdict> verdicts;
  for (const std::string& name : workloads.names()) {
    if (std::ranges::count(collection.cases, name, &CaseRecord::workload) == 0) continue;
    for (const Claim& claim : read_claims(workloads.find(name))) {
      if (find_case(claim, collection.cases) == nullptr) continue;
      verdicts.push_back(judge_claim(claim, collection.machine(), collection.cases));
    }
  }
  return verdicts;
}

}  // namespace

int compare_command(const CompareRequest& request) {
  Outputs outputs(request.output, {"junit", "json"});
  ResultFiles before = read_results(request.before, request.clock);
  Comparison comparison = compare(std::move(before), read_results(request.after, request.clock),
                                  request.rules, request.scope);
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
  const History history = trace_history(read_results(request.places, request.clock), request.margin,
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
  const Collection collection = read_collection(request.places);
  const std::vector<CaseRecord>& cases = collection.cases;
  render::Document page{"reprise report", {render::overview_section(collection)}};
  if (const auto verdicts = verdicts_on(collection, workloads); !verdicts.empty()) {
    page.sections.push_back(render::claims_section(verdicts));
  }
  std::ranges::move(render::figure_sections(cases), std::back_inserter(page.sections));
  if (!request.history.empty()) {
    page.sections.push_back(render::history_section(
        trace_history(read_results(request.history, Clock::real), HistoryRequest().margin, true)));
  }
  outputs.deliver(
      page, {{"junit", [&] { return render::to_junit(cases); }},
             {"csv", [&] { return render::to_csv(cases); }},
             {"github-action-benchmark", [&] { return render::to_github_action_benchmark(cases); }},
             {"bencher", [&] { return render::to_bencher(cases); }}});
  return static_cast<int>(ExitStatus::held);
}

}  // namespace reprise::harness
