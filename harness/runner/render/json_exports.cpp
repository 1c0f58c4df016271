// The JSON of `compare` and `history`.
#include "harness/core/support/json_output.hpp"
#include "harness/runner/render/exports.hpp"

namespace reprise::harness::render {
namespace {

Json json_of(const Finding& finding) {
  const auto figure = [&](auto field) {
    return finding.test ? Json((*finding.test).*field) : Json();
  };
  return {
      {"benchmark", finding.benchmark},
      {"aspect", finding.aspect_name()},
      {"measure", finding.aspect == Aspect::time ? Json(measure_name(finding.measure)) : Json()},
      {"verdict", finding.verdict()},
      {"old", figure(&RatioTest::before)},
      {"new", figure(&RatioTest::after)},
      {"ratio", figure(&RatioTest::ratio)},
      {"low", figure(&RatioTest::low)},
      {"high", figure(&RatioTest::high)},
      {"p_holm", figure(&RatioTest::p)},
      {"margin", finding.margin},
      {"old_runs", finding.runs_before},
      {"new_runs", finding.runs_after},
      {"note", finding.note}};
}

Json json_of(const Revision& revision) {
  return {{"file", revision.file},
          {"commit", text_or_null(revision.commit)},
          {"date", text_or_null(revision.date)}};
}

}  // namespace

std::string to_json_text(const Comparison& comparison) {
  Json findings = Json::array();
  for (const Finding& finding : comparison.findings) findings.push_back(json_of(finding));
  return file_text({{"schema", "reprise.comparison/1"},
                    {"exit_status", comparison.exit_status()},
                    {"findings", findings},
                    {"vanished", comparison.vanished},
                    {"removed", comparison.removed},
                    {"new", comparison.added},
                    {"warnings", comparison.warnings}});
}

std::string to_json_text(const History& history) {
  Json changes = Json::array();
  for (const Series& series : history.series) {
    for (const Trend& trend : series.trends.found) {
      changes.push_back({{"benchmark", series.benchmark},
                         {"hardware", series.hardware},
                         {"kind", trend.kind_name()},
                         {"ratio", trend.ratio},
                         {"low", trend.low},
                         {"high", trend.high},
                         {"before", json_of(history.revisions[series.revisions[trend.from]])},
                         {"after", json_of(history.revisions[series.revisions[trend.to]])}});
    }
  }
  return file_text({{"schema", "reprise.history/1"},
                    {"exit_status", history.exit_status()},
                    {"margin", history.margin},
                    {"changes", changes},
                    {"failures", history.failures},
                    {"missing", history.missing},
                    {"warnings", history.warnings}});
}

}  // namespace reprise::harness::render
