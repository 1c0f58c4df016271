#include <gtest/gtest.h>

#include "reference/jit/compile.hpp"
#include "reference/spin/edges.hpp"
#include "reference/spin/serial.hpp"

namespace reprise::test {
namespace {

// For one second.
spin::Model model_of(const char* wx, std::int64_t intervals, std::int64_t interval_steps) {
  jit::Scope scope;
  scope.add_scalar("t");
  jit::Functions field(scope);
  for (int i = 0; i < spin::coefficients; ++i) field.add(jit::parse(i == 0 ? wx : "0"));
  spin::Model model{.field = field.program(jit::Precision::f64),
                    .step = 1.0 / static_cast<double>(intervals * interval_steps),
                    .intervals = intervals,
                    .interval_steps = interval_steps};
  model.edges = find_edges(model, {}, 1).edges;
  return model;
}

TEST(SpinSurvey, IntegratesTheFieldOverEachStrideOnce) {
  for (const auto& [intervals, steps] : {std::pair(1, 67), {7, 4}, {65, 3}, {30001, 5}}) {
    const spin::Model model = model_of("t < 0.31234567 ? -2*t : 0", intervals, steps);
    const reference::FieldSurvey survey = reference::survey_field(model, {}, 0);
    EXPECT_EQ(survey.strides, model.steps() - 1 + 2 * model.edges.cuts);
    EXPECT_NEAR(survey.action, 0.31234567 * 0.31234567, 1e-13);
    EXPECT_FALSE(survey.fault);
  }
  EXPECT_NEAR(reference::survey_field(model_of("3", 5, 2), {}, 0).cubes, 10 * 0.027, 1e-15);
}

TEST(SpinSurvey, NamesTheEarliestFault) {
  const auto fault = reference::survey_field(model_of("sqrt(0.4 - t)", 200, 5), {}, 0).fault;
  EXPECT_NEAR(fault.value_or(reference::FieldSurvey::Fault{}).time, 0.4005, 5e-4);
}

TEST(SpinSurvey, FindsAShortPulseAnywhereAndOnAnyBackground) {
  for (const char* wx : {"1e5*exp(-((t - 0.0001234)/1e-7)^2)", "1e9 + 1/(1e-14 + (t - 0.5)^2)",
                         "cos(9*t) + 1/cosh((t - 0.99987)/1e-7)"}) {
    EXPECT_LT(unresolved_time(model_of(wx, 2000, 5), {}, 0).value_or(1), 2e-6) << wx;
  }
  for (const char* wx : {"cos(900*t)", "1e7 + (t > 0.3 ? t : 0)", "1e-9*cos(1e9*t)"})
    EXPECT_FALSE(unresolved_time(model_of(wx, 2000, 5), {}, 0)) << wx;
}

}  // namespace
}  // namespace reprise::test
