// `reproduce --spec`: run a study, or read its reports, and give the verdicts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "harness/cli/batch.hpp"
#include "harness/cli/hearing.hpp"
#include "harness/cli/study_reports.hpp"
#include "harness/core/arrays/hash.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/report/table.hpp"
#include "harness/runner/cases/sweep.hpp"
#include "harness/runner/ports/spec.hpp"
#include "harness/runner/render/exports.hpp"

namespace reprise::harness {
namespace {

std::vector<Case> cases_of_study(const std::string& file, const Workloads& workloads) {
  if (read_spec(file).implementations.empty())
    throw InputError(
        fmt::format(R"({} is no study: it needs "implementations", or "claims")", file));
  return select_cases({.suite = file.find_first_of("./") == std::string::npos ? "./" + file : file},
                      workloads);
}

// The file is read at once, as it may be edited while its programs run.
class StudyHearing {
 public:
  StudyHearing(const std::string& file, const Workloads& workloads)
      : tasks_(cases_of_study(file, workloads)),
        claims_(read_claims(tasks_)),
        spec_(read_spec(file)),
        study_{.name = spec_.name, .file = render::StudyFile{file, hash_file(file), spec_.build}} {}

  const std::vector<Case>& tasks() const { return tasks_; }

  void judge(std::vector<render::Trial> trials) {
    for (render::Trial& trial : trials) {
      std::vector<CaseRecord>& cases = trial.collection.cases;
      std::erase_if(cases, [&](const CaseRecord& record) { return record.workload != spec_.name; });
      // Shards come in any order.
      std::ranges::stable_sort(cases, {}, [&](const CaseRecord& record) {
        return std::ranges::find(tasks_, record.name, &Case::name);
      });
      trial.verdicts = judge_claims(claims_, peaks_, trial.collection.machine(), cases);
      trial.doubts = doubts_about(trial);
    }
    study_.trials = std::move(trials);
  }

  const render::Study& study() const { return study_; }
  void deliver(const Outputs& outputs) const {
    outputs.deliver(render::study_page(study_),
                    {{"json", [&] { return render::to_json_text(study_); }},
                     {"junit", [&] { return render::to_junit(study_); }}},
                    render::study_brief(study_));
  }

  // The worst of all machines'.
  int exit_status(int of_the_cases) const {
    for (const render::Trial& trial : study_.trials)
      of_the_cases = status_with(trial.verdicts, !trial.doubts.empty(), of_the_cases);
    return of_the_cases;
  }

 private:
  // The study may have gained one since. A reference that passed has a check of each that it had.
  std::set<std::string> outputs_unchecked_in(const std::vector<CaseRecord>& cases) const {
    std::set<std::string> names;
    for (const CaseRecord& record : cases) {
      if (record.runs.empty() || record.runs.front().status != Status::pass) continue;
      for (const auto& [name, output] : spec_.outputs) {
        if (std::ranges::count(record.runs.front().checks, name, &Check::name) == 0)
          names.insert(name);
      }
    }
    return names;
  }

  std::vector<std::string> doubts_about(const render::Trial& trial) const {
    const std::vector<CaseRecord>& cases = trial.collection.cases;
    std::vector<std::string> doubts;
    if (spec_.outputs.empty())
      doubts.emplace_back("no output was checked, as the study names none");
    if (cases.empty()) doubts.push_back("the report has no case of " + spec_.name);
    if (std::string untested = what_is_untested(trial.verdicts); !untested.empty())
      doubts.push_back(std::move(untested));
    if (doubts.empty() && harness::exit_status(cases) == ExitStatus::inconclusive)
      doubts.emplace_back("not every run was checked and timed");
    if (const std::set<std::string> added = outputs_unchecked_in(cases); !added.empty())
      doubts.push_back(fmt::format("the report has no check of {}", fmt::join(added, ", ")));
    std::set<std::string> changed;
    for (const Port& code : tasks_.front().all_code()) {
      for (const CaseRecord& record : cases) {
        const RunRecord* run = find_run(record, code.name);
        if (run != nullptr && run->code && run->code->command != code.program)
          changed.insert(without_point(code.name));
      }
    }
    if (!changed.empty()) {
      doubts.push_back(fmt::format("the study now has another command than the report for {}",
                                   fmt::join(changed, ", ")));
    }
    return doubts;
  }

  std::vector<Case> tasks_;
  std::vector<Claim> claims_;
  Spec spec_;
  PublishedPeaks peaks_ = read_published_peaks();
  render::Study study_;
};

}  // namespace

int judge_stored_study(const ReproduceRequest& request, const Workloads& workloads,
                       const Outputs& outputs) {
  StudyHearing hearing(request.study, workloads);
  hearing.judge(read_trials(request.from, hearing.study().name));
  hearing.deliver(outputs);
  std::vector<CaseRecord> cases;
  for (const render::Trial& trial : hearing.study().trials)
    std::ranges::copy(trial.collection.cases, std::back_inserter(cases));
  return hearing.exit_status(static_cast<int>(exit_status(cases)));
}

int run_study(const Invocation& invocation, const ReproduceRequest& request,
              const Outputs& outputs) {
  StudyHearing hearing(request.study, invocation.workloads);
  const RunRequest run = get_ready(request.run, hearing.tasks());
  std::vector<PreparedCase> cases = prepare_cases(invocation.workloads, hearing.tasks(), run);
  ReportDestination destination(run.output);
  Batch batch(invocation, run, std::move(cases), destination);
  std::cerr << format_machine(batch.report().machine);
  batch.run([](const CaseRecord& /*record*/, const Workload& /*workload*/) {});

  hearing.judge({trial_of(batch.report(), run.output)});
  const Screen screen(/*aside=*/run.output == "-" || request.format);
  std::cerr << "\n";
  if (run.output == "-") {
    screen.print(to_terminal(render::study_brief(hearing.study()), false));
  } else {
    hearing.deliver(outputs);
  }
  const std::string where = batch.store_report();
  screen.print(where);
  if (!where.empty()) screen.print(store_page(hearing.study(), run.output));
  return hearing.exit_status(batch.exit_status());
}

}  // namespace reprise::harness
