#include "harness/core/agreement/check.hpp"

#include <cmath>

#include "tests/support/helpers.hpp"

namespace reprise::harness {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Array matrix(const std::vector<double>& elements) {
  return Array::of({2, 2}, elements);
}

Check close(const Array& got, const Tolerance& tolerance) {
  return check_close("x", Against::reference, got, matrix({1, 2, 3, 4}), tolerance);
}

TEST(ToleranceCheck, PassesUpToItsLimitAndNoFurther) {
  EXPECT_TRUE(close(matrix({1, 2.5, 3, 4}), {0.25, 2}).passed);
  EXPECT_FALSE(close(matrix({1, std::nextafter(2.5, 3), 3, 4}), {0.25, 2}).passed);
}

TEST(ToleranceCheck, NamesTheWorstElementBothValuesAndTheLimit) {
  EXPECT_THAT(close(matrix({1.5, 2, 7, 4}), {0.125}).detail,
              AllOf(HasSubstr("x[1, 0] is 7"), HasSubstr("expected 3"), HasSubstr("limit 0.125")));
}

TEST(ToleranceCheck, FailsOnNanWhereverItIs) {
  for (int position = 0; position < 4; ++position) {
    const Array got = matrix({1, 2, 3, 4});
    got.values<double>()[position] = NAN;
    const Check check = close(got, {1e300});
    EXPECT_FALSE(check.passed);
    EXPECT_EQ(check.error, std::nullopt);
  }
}

TEST(ToleranceCheck, SaysWhenAnOutputWasNeverWritten) {
  const Array got = matrix({1, 2, 3, 4});
  poison({{"x", got}});
  EXPECT_THAT(close(got, {1}).detail, HasSubstr("unwritten"));
}

TEST(ToleranceCheck, CannotBePassedByALimitThatIsNotFinite) {
  EXPECT_FALSE(close(matrix({9, 9, 9, 9}), {INFINITY}).passed);
  EXPECT_FALSE(close(matrix({9, 9, 9, 9}), {1e-9, INFINITY}).passed);
}

TEST(ToleranceCheck, FailsOnAnotherShape) {
  EXPECT_FALSE(close(Array::of<double>({4}, {1, 2, 3, 4}), {1}).passed);
}

TEST(ExactCheck, SeesEveryBitAndCountsTheElementsThatDiffer) {
  const Array expected = matrix({0, 1, 2, 3});
  EXPECT_TRUE(check_exact("x", Against::oracle, expected.clone(), expected).passed);
  const Check check = check_exact("x", Against::oracle, matrix({-0.0, 1, 2, 4}), expected);
  EXPECT_FALSE(check.passed);
  EXPECT_EQ(check.error, 2);
  EXPECT_THAT(check.detail, HasSubstr("x[0, 0] is -0"));
}

}  // namespace
}  // namespace reprise::harness
