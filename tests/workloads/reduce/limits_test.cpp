#include "harness/workloads/reduce/limits.hpp"

#include <cmath>

#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/cases/workloads.hpp"
#include "tests/support/helpers.hpp"

namespace reprise::harness::reduce_adapter {
namespace {

// What the workload makes of a run of `impl` that returned these bits.
Verdict judge(const std::string& impl, const std::vector<Setting>& settings, const Array& sum) {
  const Workloads workloads;
  const PreparedCase prepared(workloads, {"reduce", "test", settings, 1, {impl}});
  const Arrays inputs = prepared.problem().make_inputs();
  const Arrays expected{{"sum", Array::of<double>({}, {0})}};
  return prepared.problem().judge(
      {prepared.implementations().back(), inputs, {{"sum", sum}}, Units(), {}}, &expected);
}

TEST(ReduceWithAPort, KeepsItsFloor) {
  const Workloads workloads;
  const PreparedCase prepared(workloads, {.workload = "reduce",
                                          .settings = {{"n", "1000"}, {"dtype", "f32"}},
                                          .seed = 1,
                                          .port = Port{.program = "true"}});
  EXPECT_TRUE(prepared.problem().has_floor);
  EXPECT_EQ(prepared.problem().common.work.demands.at(resource::read), 4000);
}

const Array infinite = Array::of<float>({}, {INFINITY});

TEST(ReduceOverflow, IsAKnownLimitOnlyWhereTheInputCanCauseIt) {
  EXPECT_THAT(judge("recurrence", {{"n", "140000"}}, infinite).known_limit,
              testing::HasSubstr("FP16 overflow"));
  for (const Verdict& verdict :
       {judge("recurrence", {{"n", "100000"}}, infinite),
        judge("recurrence", {{"n", "2^20"}, {"distribution", "normal"}}, infinite),
        judge("single-pass", {{"n", "140000"}}, infinite),
        judge("tuned", {{"n", "140000"}}, infinite)}) {
    EXPECT_EQ(verdict.known_limit, "");
    EXPECT_FALSE(verdict.checks.at(0).passed);
  }
}

TEST(ReduceOverflow, DoesNotExcuseAnUnwrittenOutput) {
  const Array unwritten({DType::f32, {}});
  poison({{"sum", unwritten}});
  EXPECT_FALSE(judge("recurrence", {{"n", "140000"}}, unwritten).checks.at(0).passed);
}

TEST(ReduceLimit, OfTheTunedKernelIsWhatItsHeaderPromises) {
  const auto worst = [](DType dtype) {
    return Arithmetic(Variant::tuned, {}, {dtype, {std::int64_t{1} << 35}}).worst_case();
  };
  EXPECT_LT(worst(DType::f16), 1e-5);
  EXPECT_LT(worst(DType::f32), 1e-9);
}

TEST(ReduceLimit, OnZeroMeanDataIsFarBelowTheSumItself) {
  constexpr double count = 0x1p30;
  const double typical_sum = std::sqrt(count);
  const Facts facts{
      .exact_sum = typical_sum, .magnitudes = 0.8 * count, .random_norm = typical_sum};
  const Tolerance limit = Arithmetic(Variant::single_pass, reduce::single_pass_design,
                                     {DType::f16, {std::int64_t{1} << 30}})
                              .tolerance(facts);
  EXPECT_LT(limit.relative * limit.scale, 0.05 * typical_sum);
}

}  // namespace
}  // namespace reprise::harness::reduce_adapter
