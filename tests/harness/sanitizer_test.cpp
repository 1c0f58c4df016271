#include "harness/runner/run/sanitizer.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace reprise::harness {
namespace {

using testing::HasSubstr;

std::optional<Check> read(const std::string& tool, const std::vector<std::string>& lines) {
  std::string log = "========= COMPUTE-SANITIZER\n";
  for (const std::string& line : lines) log += "========= " + line + "\n";
  return read_sanitizer_log(tool, log);
}

TEST(SanitizerLog, NamesTheKernelAndTheLine) {
  const Check check =
      read("memcheck", {"Invalid __global__ read of size 4 bytes", "    at k(int *)+0x90 in w.cu:2",
                        "    by thread (31,0,0) in block (0,0,0)", "", "ERROR SUMMARY: 1 error"})
          .value();
  EXPECT_TRUE(check.failed());
  EXPECT_THAT(check.detail, HasSubstr("read of size 4 bytes at k(int *)+0x90 in w.cu:2"));
}

TEST(SanitizerLog, AWarningIsUndecidedAndHidesNoError) {
  std::vector<std::string> lines{"Warning: Race reported between Write access at k()+0xe0",
                                 "    and Read access at k()+0xf0 [128 hazards]", ""};
  const Check warned = read("racecheck", lines).value();
  EXPECT_TRUE(warned.undecided);
  EXPECT_THAT(warned.detail, HasSubstr("-lineinfo"));
  lines.emplace_back("Error: Race reported between Write access at r()+0xa0 in w.cu:3");
  EXPECT_TRUE(read("racecheck", lines).value().failed());
}

TEST(SanitizerLog, ALibraryMayReadSpareMemoryButNotStray) {
  const std::vector<std::string> lines{"A read", "    at gemm+0x10",
                                       "        Host Frame: cublasSgemm [0x1] in libcublas.so.13",
                                       "ERROR SUMMARY: 1 error"};
  EXPECT_TRUE(read("initcheck", lines).value().passed);
  EXPECT_TRUE(read("memcheck", lines).value().failed());
}

TEST(SanitizerLog, PassesOnlyIfItRanToItsEnd) {
  EXPECT_TRUE(read("memcheck", {"ERROR SUMMARY: 0 errors"}).value().passed);
  EXPECT_TRUE(read("memcheck", {}).value().undecided);
  EXPECT_TRUE(read("memcheck", {"Error: Device not supported", "ERROR SUMMARY: 1 error"})
                  .value()
                  .undecided);
  EXPECT_FALSE(read("memcheck",
                    {"Error: Target application terminated before first instrumented API call"}));
}

}  // namespace
}  // namespace reprise::harness
