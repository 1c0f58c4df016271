#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "harness/core/report/names.hpp"
#include "harness/core/support/text.hpp"
#include "harness/runner/render/claims_text.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/sections.hpp"
#include "harness/runner/render/summaries.hpp"

namespace reprise::harness::render {
namespace {

using Tree = boost::property_tree::ptree;

struct TestCase {
  std::string suite;
  std::string name;
  std::string outcome;  // "failure", "error" or "skipped". Empty for a pass.
  std::string message;
  double seconds = 0;
  std::string output;  // Shown whatever the outcome.
};

void put_counts(Tree& node, const std::vector<TestCase>& tests) {
  node.put("<xmlattr>.tests", tests.size());
  for (const auto& [attribute, outcome] :
       {std::pair("failures", "failure"), {"errors", "error"}, {"skipped", "skipped"}}) {
    node.put(std::string("<xmlattr>.") + attribute,
             std::ranges::count(tests, outcome, &TestCase::outcome));
  }
}

std::string junit_text(const std::vector<TestCase>& tests) {
  std::map<std::string, std::vector<TestCase>> suites;
  for (const TestCase& test : tests) suites[test.suite].push_back(test);
  Tree document;
  Tree& root = document.add("testsuites", "");
  root.put("<xmlattr>.name", "reprise");
  put_counts(root, tests);
  for (const auto& [name, members] : suites) {
    Tree& suite = root.add("testsuite", "");
    suite.put("<xmlattr>.name", printable(name));
    put_counts(suite, members);
    for (const TestCase& test : members) {
      Tree& node = suite.add("testcase", "");
      node.put("<xmlattr>.classname", printable(name));
      node.put("<xmlattr>.name", printable(test.name));
      node.put("<xmlattr>.time", fmt::format("{:.9f}", test.seconds));
      if (!test.outcome.empty()) {
        node.add(test.outcome, printable(test.message))
            .put("<xmlattr>.message", printable(test.message));
      }
      if (!test.output.empty()) node.add("system-out", printable(test.output));
    }
  }
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return text.str();
}

// A peer's fault does not fail its case, so it must not fail a pipeline either.
std::string outcome_of(Status status, Role role) {
  if (status == Status::pass) return "";
  if (!is_failure(status) || role == Role::peer) return "skipped";
  return status == Status::fail ? "failure" : "error";
}

TestCase test_of(const ClaimVerdict& verdict) {
  const std::string sentence = verdict_sentence(verdict);
  const Tone tone = verdict_cell(verdict).tone;
  std::vector<std::string> output{sentence};
  for (const auto& [scope, figure] : verdict.deciding.by_scope) {
    output.push_back(
        fmt::format("By {} time: {}", scope_name(scope), measured_text(verdict.claim, figure)));
  }
  std::ranges::copy(verdict.deciding.remarks, std::back_inserter(output));
  return {.suite = "claims." + verdict.claim.workload,
          .name = verdict.claim.name,
          .outcome = tone == Tone::good  ? ""
                     : tone == Tone::bad ? "failure"
                                         : "skipped",
          .message = sentence,
          .output = fmt::to_string(fmt::join(output, ". "))};
}

std::vector<TestCase> tests_of(const std::vector<CaseRecord>& cases) {
  std::vector<TestCase> tests;
  for (const CaseRecord& record : cases) {
    bool blamed = false;
    for (const RunRecord& run : record.runs) {
      tests.push_back({record.workload, record.name + "/" + run.impl,
                       outcome_of(run.status, run.role),
                       fmt::format("{}: {}", name_of(run.status), run.reason.value_or("")),
                       run.seconds ? run.seconds->median : 0});
      blamed |= is_failure(run.status) && run.role != Role::peer;
    }
    if (is_failure(record.status) && !blamed) {
      tests.push_back({record.workload, record.name, outcome_of(record.status, Role::gpu),
                       record.reason.value_or("")});
    }
  }
  return tests;
}

}  // namespace

std::string to_junit(const std::vector<CaseRecord>& cases) {
  return junit_text(tests_of(cases));
}

std::string to_junit(const Comparison& comparison) {
  std::vector<TestCase> tests;
  for (const Finding& finding : comparison.findings) {
    const bool unsure = finding.change == Change::inconclusive;
    const bool fails = finding.change == Change::worse || finding.is_missing() ||
                       finding.may_be_worse || (unsure && comparison.rules.strict);
    const bool is_time =
        finding.aspect == Aspect::time && finding.test && finding.measure != Measure::instructions;
    tests.push_back({fmt::format("compare.{}", finding.aspect_name()),
                     finding.benchmark + (finding.check.empty() ? "" : ": " + finding.check),
                     fails    ? "failure"
                     : unsure ? "skipped"
                              : "",
                     fmt::format("{}: {}", finding.verdict(), describe(finding)),
                     is_time ? finding.test->after : 0});
  }
  for (const std::string& name : comparison.vanished) {
    tests.push_back({"compare.check", name, "failure", "it vanished"});
  }
  if (!comparison.compared_a_time())
    tests.push_back({"compare.time", "all", "failure", "no time was compared"});
  return junit_text(tests);
}

std::string to_junit(const std::vector<ClaimVerdict>& verdicts) {
  std::vector<TestCase> tests;
  std::ranges::transform(verdicts, std::back_inserter(tests), test_of);
  return junit_text(tests);
}

std::string to_junit(const Study& study) {
  std::vector<TestCase> all;
  for (const Trial& trial : study.trials) {
    std::vector<TestCase> tests = tests_of(trial.collection.cases);
    std::ranges::transform(trial.verdicts, std::back_inserter(tests), test_of);
    for (const std::string& doubt : trial.doubts)
      tests.push_back({study.name, "inconclusive: " + doubt, "skipped", doubt});
    for (TestCase& test : tests) {
      if (study.trials.size() > 1) test.suite += " on " + trial.name;
      all.push_back(std::move(test));
    }
  }
  return junit_text(all);
}

std::string to_junit(const Summaries& summaries) {
  constexpr std::array outcomes{"", "failure", "skipped"};
  std::vector<TestCase> tests;
  for (const BenchmarkSummary& summary : summaries) {
    tests.push_back({"benchmarks", summary.benchmark,
                     outcomes[static_cast<std::size_t>(summary.state)], summary.reason,
                     summary.seconds ? summary.seconds->value : 0});
  }
  return junit_text(tests);
}

}  // namespace reprise::harness::render
