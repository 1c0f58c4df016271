#include "harness/core/report/record_json.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/core/report/table.hpp"
#include "harness/core/support/installation.hpp"
#include "tests/support/helpers.hpp"

namespace reprise::harness {
namespace {

using test::refused_with;

Path stored_report() {
  return datasets_folder().parent_path() / "tests/fixtures/report-v1.json";
}

// Later releases may add fields, but every stored value must come through.
TEST(StoredReport, VersionOneOpensWhole) {
  const Json stored = read_json(stored_report(), 1 << 20);
  const Report report = read_report(stored_report());
  const Json reread = Json(report.cases).flatten();
  const Json values = stored["cases"].flatten();
  ASSERT_GT(values.size(), 100);
  for (const auto& [pointer, value] : values.items()) {
    ASSERT_EQ(reread.value(pointer, Json()), value) << pointer;
  }
  const Json gpu = Json(report.machine)["gpu"];
  for (const auto& [key, value] : stored["context"]["gpu"].items()) EXPECT_EQ(gpu.at(key), value);
}

TEST(StoredReport, RendersInAHundredColumnsWithoutColour) {
  for (const CaseRecord& record : read_report(stored_report()).cases) {
    std::istringstream table(format_case(record, "sum", false));
    for (std::string line; std::getline(table, line);) {
      EXPECT_LE(line.size(), 100) << line;
      EXPECT_EQ(line.find('\033'), std::string::npos);
    }
  }
}

TEST(ReportFile, KeepsASeedPastTwoToTheFiftyThirdAsAString) {
  const test::TemporaryFolder folder;
  const std::string text = format_report({.cases = {{.seed = {~std::uint64_t{0}}}}});
  EXPECT_THAT(text, testing::HasSubstr("\"18446744073709551615\""));
  EXPECT_EQ(read_report(folder.write("r.json", text)).cases.at(0).seed.value, ~std::uint64_t{0});
}

TEST(ReportFile, RefusesALaterFormatAndDeepNesting) {
  const test::TemporaryFolder folder;
  EXPECT_THAT([&] { read_report(folder.write("r.json", R"({"schema": "reprise.report/2"})")); },
              refused_with("reprise.report/2"));
  EXPECT_THAT([&] { read_report(folder.write("r.json", std::string(100000, '['))); },
              refused_with("nested"));
}

TEST(AtomicWrite, ReplacesTheFileInsteadOfRewritingIt) {
  const test::TemporaryFolder folder;
  const Path path = folder.write("r.json", "old");
  std::filesystem::create_hard_link(path, folder.path() / "witness");
  write_atomically(path, {"new ", "text"});
  EXPECT_EQ(read_file(path, 100), "new text");
  EXPECT_EQ(read_file(folder.path() / "witness", 100), "old");
}

}  // namespace
}  // namespace reprise::harness
