// `bisect`: finds what BAD has lost since GOOD, and then the first commit that has lost it too.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "harness/cli/gate.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/core/support/json_output.hpp"
#include "harness/core/support/text.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/sections.hpp"

namespace reprise::harness {
namespace {

// With this part of the whole slowdown as its margin, a good commit is soon known to be good.
constexpr double part_of_the_slowdown = 1.0 / 3;

enum class Mark { good, bad, skipped };

struct BisectionStep {
  GitCommit commit;
  Mark mark = Mark::skipped;
  std::string note;

  const char* mark_name() const {
    return std::array{"good", "bad", "skipped"}[static_cast<std::size_t>(mark)];
  }
};

std::string account_of(const Finding& finding) {
  return fmt::format("{}: {}", finding.benchmark, render::describe(finding));
}

// What a commit's comparison with GOOD says of one of BAD's losses.
BisectionStep step_for(const Finding& loss, const Comparison& comparison) {
  const auto is_about = [&](const Finding& finding) {
    return finding.benchmark == loss.benchmark && finding.aspect == loss.aspect &&
           finding.check == loss.check;
  };
  if (const auto found = std::ranges::find_if(comparison.findings, is_about);
      found != comparison.findings.end()) {
    const bool is_unknown = found->is_missing() || found->may_be_worse;
    return {.mark = found->change == Change::worse ? Mark::bad
                    : is_unknown                   ? Mark::skipped
                                                   : Mark::good,
            .note = account_of(*found)};
  }
  // A check that passes has no finding.
  const auto has_findings = [&](const std::string& name) {
    return std::ranges::count(comparison.findings, name, &Finding::benchmark) > 0;
  };
  if (loss.aspect == Aspect::check &&
      (loss.benchmark == run_command_name || has_findings(loss.benchmark)))
    return {.mark = Mark::good, .note = loss.benchmark + " passes"};
  return {.note = has_findings(run_command_name) ? account_of(comparison.findings.back())
                                                 : loss.benchmark + " could not be compared"};
}

class Bisection {
 public:
  explicit Bisection(const GateRequest& request)
      : contest_(request),
        scope_(request.comparing.scope),
        good_(contest_.repository().find(request.revisions[0])),
        bad_(contest_.repository().find(request.revisions[1])) {
    contest_.repository().require_ancestor(good_, bad_);
    contest_.prepare(Age::old_side, good_);
    contest_.prepare(Age::new_side, bad_);
    comparison_ = contest_.decide(scope_, Until::a_regression, bad_.hash);
    std::ranges::copy_if(comparison_.findings, std::back_inserter(losses_), &Finding::is_new_loss);
    if (losses_.empty()) return;
    steps_.push_back({bad_, Mark::bad, account_of(losses_[0])});
    narrow_scope();
    search();
  }

  const Comparison& comparison() const { return comparison_; }

  ExitStatus exit_status() const {
    if (suspects_.size() == 1) return ExitStatus::failed;
    return comparison_.exit_status() == ExitStatus::held ? ExitStatus::held
                                                         : ExitStatus::inconclusive;
  }

  render::Document document() const {
    render::Section summary{
        .blocks = {render::Paragraph{answer(),
                                     suspects_.empty() ? render::Tone::plain : render::Tone::bad}}};
    render::Table table{.columns = {"commit", "verdict"}, .text_columns = 2};
    for (const BisectionStep& step : steps_)
      table.rows.push_back(
          {.cells = {{step.commit.label()}, {step.mark_name()}}, .notes = {step.note}});
    if (!steps_.empty()) summary.blocks.emplace_back(table);
    render::Section details = render::comparison_section(comparison_);
    details.title = fmt::format("From {} to {}", good_.label(), bad_.label());
    return {"reprise bisect", {summary, details}};
  }

  std::string json_text() const {
    Json steps = Json::array();
    for (const BisectionStep& step : steps_) {
      steps.push_back(
          {{"commit", step.commit.hash}, {"verdict", step.mark_name()}, {"note", step.note}});
    }
    return file_text({{"schema", "reprise.bisection/1"},
                      {"exit_status", exit_status()},
                      {"commit", suspects_.size() == 1 ? Json(bad_.hash) : Json()},
                      {"suspects", suspects_},
                      {"steps", steps},
                      {"comparison", Json::parse(render::to_json_text(comparison_))}});
  }

 private:
  std::string answer() const {
    if (suspects_.size() == 1)
      return fmt::format("The first bad commit is {} ({}).", bad_.hash, printable(bad_.subject));
    if (!suspects_.empty()) {
      return fmt::format("Inconclusive: commits were skipped, and the first bad one is one of {}.",
                         fmt::join(suspects_, ", "));
    }
    return exit_status() == ExitStatus::held
               ? "There is no regression to look for."
               : "Inconclusive: no regression between the two commits is certain.";
  }

  void narrow_scope() {
    std::set<std::string> names;
    for (const Finding& loss : losses_) {
      names.insert(loss.benchmark);
      if (loss.aspect != Aspect::time || !loss.test) continue;
      scope_.put_margin_first(
          pattern_of_just({loss.benchmark}),
          std::max(loss.margin.value_or(0), std::pow(loss.test->ratio, part_of_the_slowdown) - 1));
    }
    if (!names.contains(run_command_name)) scope_.set_filter(pattern_of_just(names));
  }

  void search() {
    std::vector<std::string> good{good_.hash};
    const auto is_untried = [&](const std::string& hash) {
      return std::ranges::none_of(steps_,
                                  [&](const auto& step) { return step.commit.hash == hash; });
    };
    while (true) {
      suspects_ = contest_.repository().suspects(bad_.hash, good);
      const auto next = std::ranges::find_if(suspects_, is_untried);
      if (next == suspects_.end()) return;
      std::cerr << fmt::format("{} commits are suspects\n", suspects_.size());
      const BisectionStep& step =
          steps_.emplace_back(try_commit(contest_.repository().find(*next)));
      std::cerr << fmt::format("It is {}: {}\n", step.mark_name(), printable(step.note));
      if (step.mark == Mark::good) good.push_back(step.commit.hash);
    }
  }

  // A commit is bad if it has any of the losses, and good if it has none.
  BisectionStep try_commit(const GitCommit& commit) {
    Comparison comparison;
    try {
      contest_.prepare(Age::new_side, commit);
      comparison = contest_.decide(scope_, Until::a_regression, commit.hash);
    } catch (const InputError& error) {
      const std::string cause = error.what();
      return {commit, Mark::skipped, cause.substr(0, cause.find(". Its output ends"))};
    }
    BisectionStep step = step_for(losses_[0], comparison);
    for (const Finding& loss : losses_) {
      const BisectionStep other = step_for(loss, comparison);
      if (step.mark != Mark::bad && other.mark != Mark::good) step = other;
    }
    step.commit = commit;
    if (step.mark == Mark::bad) {
      bad_ = commit;
      comparison_ = std::move(comparison);
    }
    return step;
  }

  Contest contest_;
  Scope scope_;
  GitCommit good_;
  GitCommit bad_;          // The earliest so far.
  Comparison comparison_;  // Of those two.
  std::vector<Finding> losses_;
  std::vector<BisectionStep> steps_;
  std::vector<std::string> suspects_;
};

}  // namespace

int bisect_command(const GateRequest& request) {
  Outputs outputs(request.comparing.output, {"junit", "json"});
  const Bisection bisection(request);
  outputs.also_print("text");
  outputs.deliver(bisection.document(),
                  {{"junit", [&] { return render::to_junit(bisection.comparison()); }},
                   {"json", [&] { return bisection.json_text(); }}});
  return static_cast<int>(bisection.exit_status());
}

}  // namespace reprise::harness
