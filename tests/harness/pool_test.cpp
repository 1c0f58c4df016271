#include "harness/core/report/pool.hpp"

#include <gmock/gmock.h>

namespace reprise::harness {
namespace {

CaseRecord process_run(double seconds, Status status = Status::pass) {
  const auto timing = [](double median) {
    return Timing{.median = median, .low = 0.99 * median, .high = 1.01 * median};
  };
  return {.name = "one",
          .status = status,
          .runs = {{.impl = "reference",
                    .role = Role::reference,
                    .processor = Processor::cpu,
                    .status = Status::pass,
                    .seconds = timing(100)},
                   {.impl = "tuned",
                    .status = status,
                    .seconds = timing(seconds),
                    .throughput = Throughput{8 / seconds}}}};
}

TEST(Pool, IntervalsSpanTheProcessRuns) {
  const auto pooled = pool_repetitions({process_run(1), process_run(4), process_run(2)});
  ASSERT_EQ(pooled.size(), 1);
  const RunRecord& run = pooled[0].runs[1];
  EXPECT_EQ(run.seconds->median, 2);
  EXPECT_DOUBLE_EQ(run.throughput->value, 4);
  EXPECT_DOUBLE_EQ(run.speedup.over_reference->value, 50);
  EXPECT_DOUBLE_EQ(run.speedup.over_reference->low, 99.0 / 4);
  EXPECT_DOUBLE_EQ(run.speedup.over_reference->high, 101);
}

TEST(Pool, OneFailureFailsTheCaseAndTakesItsSpeedup) {
  const auto pooled =
      pool_repetitions({process_run(1), process_run(1, Status::fail), process_run(1)});
  EXPECT_EQ(pooled[0].status, Status::fail);
  EXPECT_FALSE(pooled[0].runs[1].speedup.over_reference);
}

}  // namespace
}  // namespace reprise::harness
