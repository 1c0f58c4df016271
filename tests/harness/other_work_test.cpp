#include "harness/core/measure/other_work.hpp"

#include <gmock/gmock.h>

#include <string_view>

namespace reprise::harness {
namespace {

// Each letter answers one look: b for busy. Returns whether it was spoilt, and how often it
// measured.
std::pair<bool, int> outcome(std::string_view looks, double patience_seconds) {
  std::size_t next = 0;
  const auto look = [&](double /*seconds_back*/) {
    return looks.at(next++) == 'b' ? std::optional<std::string>("busy") : std::nullopt;
  };
  int measured = 0;
  const bool spoilt =
      OtherWork(look, patience_seconds).measure_alone([&] { ++measured; }).has_value();
  EXPECT_EQ(next, looks.size());
  return {spoilt, measured};
}

TEST(OtherWork, IsLookedForBeforeAndAfterAMeasurement) {
  EXPECT_EQ(outcome("--", 0), std::pair(false, 1));
  EXPECT_EQ(outcome("-b--", 0), std::pair(false, 2));
  EXPECT_EQ(outcome("-b-b-b", 0), std::pair(true, 3));
}

TEST(OtherWork, IsWaitedForWhileThePatienceLasts) {
  EXPECT_EQ(outcome("b--", 0.25), std::pair(false, 1));
  EXPECT_EQ(outcome("bb", 0.25), std::pair(true, 0));
  EXPECT_EQ(outcome("-bb", 0), std::pair(true, 1));
}

}  // namespace
}  // namespace reprise::harness
