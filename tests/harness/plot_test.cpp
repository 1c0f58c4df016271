#include "formats/plot.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "formats/heat_map.hpp"

namespace reprise::harness::render {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::SizeIs;
using Numbers = std::vector<double>;

// The heights of the frame's edges.
constexpr double frame_top = 8;
constexpr double frame_bottom = 192;

std::string drawn(const Numbers& x, const Numbers& y, const Numbers& errors = {},
                  bool logarithmic = false) {
  return plots_file("", {plot_of({"x"}, {"y", logarithmic}, {curve_of("", x, y, errors)})});
}

// What stands between each `start` and the next `end`.
std::vector<std::string> parts(const std::string& svg, const std::string& start, char end) {
  std::vector<std::string> found;
  for (std::size_t at = svg.find(start); at != std::string::npos; at = svg.find(start, at)) {
    at += start.size();
    found.push_back(svg.substr(at, svg.find(end, at) - at));
  }
  return found;
}

Numbers dot_heights(const std::string& svg) {
  Numbers heights;
  for (const std::string& text : parts(svg, "cy=\"", '"')) heights.push_back(std::stod(text));
  return heights;
}

std::vector<std::string> y_ticks(const std::string& svg) {
  return parts(svg, "text-anchor=\"end\">", '<');
}

std::vector<std::string> lines(const std::string& svg) {
  return parts(svg, "<polyline points=\"", '"');
}

Numbers counting(std::size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(Plot, OnePointOrAConstantOfAnySizeLiesInTheMiddle) {
  for (const double value : {0.0, 1e-200, -3e-9, 1.0, 7.25, -1e20, 1e200}) {
    for (const std::size_t count : {1, 3}) {
      const std::string svg = drawn(counting(count), Numbers(count, value));
      EXPECT_EQ(dot_heights(svg), Numbers(count, std::midpoint(frame_top, frame_bottom))) << value;
      const std::vector<std::string> ticks = y_ticks(svg);
      EXPECT_GE(ticks.size(), 2) << value;
      EXPECT_EQ(std::ranges::adjacent_find(ticks), ticks.end()) << value;
    }
  }
}

TEST(Plot, OnePointOnALogarithmicAxisHasPlainTicks) {
  EXPECT_THAT(y_ticks(drawn({0}, {1.12e-16}, {}, true)), Contains("1e-16"));
}

TEST(Plot, EveryLogarithmicAxisHasTwoTicks) {
  for (const double least : {1.0, 1.2, 3.4, 9.0}) {
    for (const double factor : {1.5, 4.0, 5.0, 7.0, 20.0, 200.0, 1e30})
      EXPECT_GE(Axis({least, least * factor}, true).ticks().size(), 2) << least << " " << factor;
  }
}

TEST(Plot, ANarrowRangeIsShownFromAnOffset) {
  const std::string svg = drawn({2.2691851, 2.2691854}, {-7.7500002, -7.75});
  EXPECT_THAT(svg, AllOf(HasSubstr(">x \u2212 2.2691851<"), HasSubstr(">y + 7.7500002<")));
  EXPECT_THAT(y_ticks(svg), IsSupersetOf({"0", "1e-7", "2e-7"}));
  EXPECT_GT(dot_heights(svg)[0] - dot_heights(svg)[1], 150);
}

TEST(Plot, NotANumberLeavesAGapAndANote) {
  const std::string svg = drawn(counting(6), {1, 2, NAN, 3, 4, INFINITY});
  EXPECT_THAT(lines(svg), SizeIs(2));
  EXPECT_THAT(dot_heights(svg), SizeIs(4));
  EXPECT_THAT(svg, HasSubstr("2 points left out: NaN or infinite"));
  for (const std::string& file : {svg, drawn({0, 1}, {NAN, NAN}), drawn({NAN}, {1}), drawn({}, {})})
    EXPECT_THAT(file, Not(testing::ContainsRegex("[^a-z](nan|inf)[^a-z]")));
}

TEST(Plot, ALogarithmicAxisSpacesDecadesEvenlyAndNotesZeros) {
  const std::string svg = drawn(counting(4), {0, 1e-2, 1e-6, 1e-10}, {}, true);
  const Numbers heights = dot_heights(svg);
  ASSERT_THAT(heights, SizeIs(3));
  EXPECT_NEAR(heights[1], std::midpoint(heights[0], heights[2]), 0.1);
  EXPECT_THAT(svg, HasSubstr("1 point left out: zero or negative"));
  EXPECT_THAT(dot_heights(drawn({0, 1}, {0, 0}, {}, true)), SizeIs(2));
}

TEST(Plot, AnErrorBarSpansTheError) {
  const std::string svg = drawn(counting(3), {0, 1, 2}, {0, 1, NAN});
  const std::vector<std::string> bars = parts(svg, "<path d=\"M", '"');
  ASSERT_THAT(bars, SizeIs(1));
  const std::vector<std::string> heights = parts(svg, "cy=\"", '"');
  EXPECT_THAT(bars[0], testing::EndsWith(" " + heights[0] + "V" + heights[2]));
}

TEST(Plot, ALongCurveMakesASmallFileThatKeepsItsSpikes) {
  const Numbers x = counting(100000);
  Numbers y(x.size());
  y[31415] = 1;
  y[31416] = -1;
  for (std::size_t i = 50000; i < y.size(); i += 2) y[i] = NAN;
  const std::string svg = drawn(x, y, Numbers(x.size(), 1e-9));
  EXPECT_LT(svg.size(), 50000);
  EXPECT_THAT(lines(svg).at(0), AllOf(HasSubstr(",16.4 "), HasSubstr(",183.6 ")));
}

TEST(Plot, ALonePointOfALongCurveGetsADot) {
  Numbers y(1000, NAN);
  y[500] = 1;
  EXPECT_THAT(dot_heights(drawn(counting(1000), y)), SizeIs(1));
}

TEST(Plot, TextStaysText) {
  const std::string name = "<script>\"&\x01\xff";
  const Numbers one{1};
  Chart curves = plot_of({name}, {name}, {curve_of(name, one, one)});
  curves.title = name;
  const std::string svg = plots_file(name, {curves, plot_of(name, name, {name, one, one, one})});
  EXPECT_THAT(parts(svg, ">&lt;script&gt;&quot;&amp;", '<'), SizeIs(8));
  EXPECT_THAT(svg, Not(testing::AnyOf(HasSubstr("<script"), HasSubstr("\x01"), HasSubstr("\xff"))));
}

TEST(Plot, RefusesArraysThatDoNotFit) {
  EXPECT_THROW(drawn({1, 2}, {1}), std::invalid_argument);
  EXPECT_THROW(drawn({1, 2}, {1, 2}, {1}), std::invalid_argument);
  EXPECT_THROW(plot_of("x", "y", {"z", {0, 1}, {0}, {1}}), std::invalid_argument);
  EXPECT_THROW(plot_of("x", "y", {"z", {1, 0}, {0}, {1, 2}}), std::invalid_argument);
  EXPECT_THROW(plot_of("x", "y", HeatMap()), std::invalid_argument);
}

TEST(HeatMap, WhiteIsZeroIfThereAreBothSigns) {
  const ColourScale scale({-1, NAN, 4});
  EXPECT_THAT(scale.colour(0), ElementsAre(250, 250, 250));
  EXPECT_GT(scale.colour(4)[0], scale.colour(4)[2]);
  EXPECT_LT(scale.colour(-1)[0], scale.colour(-1)[2]);
  EXPECT_THAT(scale.colour(NAN), ElementsAre(128, 128, 128));
}

TEST(HeatMap, APixelShowsTheMeanOfItsCells) {
  HeatMap fine{"z", counting(100000), {0}};
  for (const double x : fine.x)
    fine.values.push_back((x < 50000 ? 2 : 5) + (std::fmod(x, 2) - 0.5));
  const ColourScale scale(fine.values);
  EXPECT_EQ(heat_map_png(fine, scale, 400, 2),
            heat_map_png({"z", {0, 1}, {0}, {2, 5}}, scale, 400, 2));
  EXPECT_NE(heat_map_png(fine, scale, 400, 2),
            heat_map_png({"z", {0, 1}, {0}, {5, 2}}, scale, 400, 2));
}

TEST(HeatMap, OneCellHasAScaleAndNotANumberHasANote) {
  const auto file = [](double value) {
    return plots_file("", {plot_of("x", "y", {"z", {0}, {0}, {value}})});
  };
  EXPECT_THAT(parts(file(0.5), "text-anchor=\"start\">", '<'), Contains("0.5"));
  EXPECT_THAT(parts(file(0.5), "class=\"note\">", '<'), IsEmpty());
  EXPECT_THAT(file(NAN), HasSubstr("1 cell in grey: NaN or infinite"));
}

}  // namespace
}  // namespace reprise::harness::render
