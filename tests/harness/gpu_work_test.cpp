#include "harness/core/measure/gpu_work.hpp"

#include <gmock/gmock.h>

namespace reprise::harness {
namespace {

using testing::_;
using testing::DoubleEq;
using testing::FieldsAre;

TEST(TracedWork, CountsOverlapsOnceAndGapsNever) {
  EXPECT_EQ(busy_seconds({}), 0);
  EXPECT_DOUBLE_EQ(
      busy_seconds(
          {{"late", 900, 1000}, {"long", 100, 500}, {"within", 200, 300}, {"across", 400, 600}}),
      600e-9);
}

TEST(TracedWork, GivesEachKernelsPartInTheMeanCall) {
  const std::vector<CallsWork> calls{{{"a", 0, 100}, {"b", 100, 400}, {"a", 400, 500}},
                                     {{"b", 0, 500}}};
  EXPECT_THAT(kernel_times(calls),
              testing::ElementsAre(FieldsAre("b", 1, DoubleEq(400e-9), DoubleEq(0.8), _, _),
                                   FieldsAre("a", 1, DoubleEq(100e-9), DoubleEq(0.2), _, _)));
}

TEST(TracedWork, LaunchesExplainAnIdleGpuAndWorkOnTheHostDoesNot) {
  EXPECT_FALSE(why_busy_time_flatters({10e-6, 60e-6, {{"sum", 1}}}));
  EXPECT_FALSE(why_busy_time_flatters({1e-3, 10e-3, {{"step", 500}}}));
  EXPECT_FALSE(why_busy_time_flatters({1, 1.05, {{"solve", 1}}}));
  EXPECT_TRUE(why_busy_time_flatters({1e-3, 10e-3, {{"copy", 2}}}));
  EXPECT_TRUE(why_busy_time_flatters({0, 5e-6, {}}));
}

}  // namespace
}  // namespace reprise::harness
