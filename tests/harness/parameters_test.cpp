#include "harness/core/workload/parameters.hpp"

#include "harness/core/support/text.hpp"
#include "tests/support/helpers.hpp"

namespace reprise::harness {
namespace {

using test::refused_with;

Parameters parse(const std::vector<Setting>& settings) {
  return {{{.name = "size", .type = ParameterType::integer, .default_value = "4", .min = 0},
           {.name = "time_step", .type = ParameterType::real, .min = 0, .max = 1},
           {.name = "shape", .type = ParameterType::choice, .choices = {"round", "square"}}},
          settings};
}

TEST(Parameters, TakeAnIntegerAsPeopleTypeIt) {
  for (const char* text : {"1048576", " 1048576\r", "+1_048_576", "2^20", "2**20", "1.048576e6"}) {
    EXPECT_EQ(parse({{"size", text}}).integer("size"), 1048576) << text;
  }
}

TEST(Parameters, RefuseWhatIsNoIntegerOrIsAmbiguous) {
  for (const char* text : {"", "-1", "1.5", "1,000", "1.000", "nan", "1e30", "2^99", "12x"}) {
    EXPECT_THAT([&] { parse({{"size", text}}); }, refused_with("'size' must be an integer"))
        << text;
  }
}

TEST(Parameters, RefuseARealOutOfRange) {
  for (const char* text : {"1.01", "-0.1", "nan", "inf", "0,5"}) {
    EXPECT_THAT([&] { parse({{"time_step", text}}); }, refused_with("from 0 to 1")) << text;
  }
}

TEST(Parameters, MatchNamesInAnyCase) {
  const Parameters parameters = parse({{"Time-Step", "0.5"}, {"SHAPE", "Round"}});
  EXPECT_EQ(parameters.real("time_step"), 0.5);
  EXPECT_EQ(parameters.text("shape"), "round");
  EXPECT_EQ(parameters.integer("size"), 4);
  EXPECT_FALSE(parameters.given("size"));
}

TEST(Parameters, SuggestTheNearestName) {
  EXPECT_THAT([] { parse({{"sise", "1"}}); }, refused_with("did you mean 'size'?"));
  EXPECT_THAT([] { parse({{"shape", "sqare"}}); }, refused_with("did you mean 'square'?"));
}

TEST(Parameters, RefuseARepeat) {
  EXPECT_THAT([] { parse({{"size", "1"}, {"SIZE", "2"}}); }, refused_with("set twice"));
}

TEST(Text, QuantitiesKeepThreeDigits) {
  EXPECT_EQ(format_quantity(684.7e-6, "s"), "685 us");
  EXPECT_EQ(format_quantity(3.136e12, "B/s"), "3.14 TB/s");
  EXPECT_EQ(format_quantity(0.9999e-3, "J"), "1.00 mJ");
}

}  // namespace
}  // namespace reprise::harness
