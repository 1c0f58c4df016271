// `reproduce`: measure what the published claims need, or read it, and give the verdicts.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "harness/cli/batch.hpp"
#include "harness/cli/hearing.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/cli/study_reports.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/report/pool.hpp"
#include "harness/core/report/table.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/sections.hpp"

namespace reprise::harness {
namespace {

// In the order of the list of workloads. No names stand for all.
std::vector<std::string> workloads_named(const std::vector<std::string>& names,
                                         const Workloads& workloads) {
  std::vector<std::string> chosen = workloads.names();
  std::erase_if(chosen, [&](const std::string& own) {
    const auto names_it = [&](const std::string& name) { return workloads.find(name).name == own; };
    return !names.empty() && std::ranges::count_if(names, names_it) == 0;
  });
  return chosen;
}

std::vector<Claim> claims_of(const std::vector<std::string>& chosen, const Workloads& workloads,
                             const char* if_none = "those workloads have no published claim") {
  if (!std::filesystem::is_directory(datasets_folder())) {
    throw EnvironmentError(
        fmt::format("{} is missing: set REPRISE_DATASETS to the project's datasets folder",
                    datasets_folder().string()));
  }
  workloads.expect(chosen);
  std::vector<Claim> claims;
  for (const std::string& name : chosen)
    std::ranges::move(read_claims(workloads.find(name)), std::back_inserter(claims));
  if (claims.empty()) throw InputError(if_none);
  return claims;
}

std::vector<Claim> claims_for(const Collection& collection, const std::vector<std::string>& names,
                              const Workloads& workloads) {
  std::vector<std::string> chosen = workloads_named(names, workloads);
  if (!names.empty()) return claims_of(chosen, workloads);
  std::erase_if(chosen, [&](const std::string& name) {
    return std::ranges::count(collection.cases, name, &CaseRecord::workload) == 0;
  });
  return claims_of(chosen, workloads,
                   "no workload in the report has a published claim in this build");
}

// Of our own claims.
class Hearing {
 public:
  Hearing(const std::vector<Claim>& claims, const PublishedPeaks& peaks, const Machine& machine,
          const std::vector<CaseRecord>& cases)
      : verdicts_(judge_claims(claims, peaks, machine, cases)) {
    document_.sections = {render::claims_section(verdicts_)};
    document_.sections[0].title.clear();
    std::vector<render::Block>& blocks = document_.sections[0].blocks;
    blocks.emplace(blocks.begin(), render::claims_chart(verdicts_));
    if (const std::string untested = what_is_untested(verdicts_); !untested.empty()) {
      blocks.emplace_back(
          render::Paragraph{"Inconclusive: " + untested + ".", render::Tone::unsure});
    }
    document_.title =
        "Published claims, " + (machine.gpu ? "on " + machine.gpu->name : "with no GPU");
  }

  std::string text() const { return to_terminal(document_, false); }
  void deliver(const Outputs& outputs) const {
    outputs.deliver(document_, {{"json", [&] { return render::to_json_text(verdicts_); }},
                                {"junit", [&] { return render::to_junit(verdicts_); }}});
  }

  int exit_status(int of_the_cases) const {
    return status_with(verdicts_, !what_is_untested(verdicts_).empty(), of_the_cases);
  }

 private:
  std::vector<ClaimVerdict> verdicts_;
  render::Document document_;
};

int judge_stored(const ReproduceRequest& request, const Workloads& workloads,
                 const Outputs& outputs) {
  const Collection collection = read_collection(request.from);
  if (holds_one_study(collection.cases))
    throw InputError("this is the report of a study: name the study's file with --spec");
  const std::vector<Claim> claims =
      claims_for(collection, request.run.selection.workloads, workloads);
  std::vector<CaseRecord> used;
  for (const Claim& claim : claims)
    std::ranges::move(cases_of(claim, collection.cases), std::back_inserter(used));
  const Hearing hearing(claims, read_published_peaks(), collection.machine(), collection.cases);
  hearing.deliver(outputs);
  return hearing.exit_status(static_cast<int>(exit_status(used)));
}

}  // namespace

int reproduce_command(const Invocation& invocation, const ReproduceRequest& request) {
  const Outputs outputs({.format = request.format}, {"json", "junit"});
  const Workloads& workloads = invocation.workloads;
  const bool is_study = !request.study.empty();
  if (!request.from.empty())
    return (is_study ? judge_stored_study : judge_stored)(request, workloads, outputs);

  if (request.run.output == "-" && request.format) {
    throw InputError("-o - and --format both need standard output: give -o a file");
  }
  if (is_study) return run_study(invocation, request, outputs);
  const std::vector<Claim> claims =
      claims_of(workloads_named(request.run.selection.workloads, workloads), workloads);
  const std::vector<Case> tasks = cases_needed(claims);
  const PublishedPeaks peaks = read_published_peaks();
  const RunRequest run = get_ready(request.run, tasks);
  std::vector<PreparedCase> cases = prepare_cases(workloads, tasks, run);
  ReportDestination destination(run.output);
  Batch batch(invocation, run, std::move(cases), destination);
  const Report& report = batch.report();
  std::cerr << format_machine(report.machine);
  // Alone, a reference would do these cases whole, for up to an hour, and decide nothing.
  if (report.machine.gpu) {
    batch.run([&](const CaseRecord& record, const Workload& /*workload*/) {
      if (record.status != Status::pass) std::cerr << format_case(record, "", false);
    });
  }

  const Hearing hearing(claims, peaks, report.machine, pool_repetitions(report.cases));
  const Screen screen(/*aside=*/run.output == "-" || request.format);
  if (run.output == "-") {
    screen.print(hearing.text());
  } else {
    hearing.deliver(outputs);
  }
  if (run.output == "-" || !report.cases.empty()) screen.print(batch.store_report());
  return hearing.exit_status(batch.exit_status());
}

}  // namespace reprise::harness
