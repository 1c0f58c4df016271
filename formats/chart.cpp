#include "formats/chart.hpp"

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "formats/heat_map.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness::render {
namespace {

constexpr double most_ticks = 5;

// Seven characters fit beside a chart.
constexpr std::size_t longest_tick = 7;

std::vector<double> multiples_between(double low, double high, double step) {
  std::vector<double> values;
  const double first = std::ceil(low / step);
  for (int i = 0; i < most_ticks && (first + i) * step <= high; ++i) {
    values.push_back((first + i) * step + 0.0);  // Adding zero turns -0 into 0.
  }
  return values;
}

std::vector<double> round_values_between(double low, double high) {
  const double least_step = (high - low) / most_ticks;
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade > least_step) return multiples_between(low, high, factor * decade);
  }
  return multiples_between(low, high, 10 * decade);
}

// An axis with its words. If its ticks would differ only in late digits, it shows their distances
// from the first, and the label says so: "temperature - 2.2691".
struct Ruler {
  Ruler(const Axis& scale, std::string name, const std::string& unit = "", bool whole = false)
      : axis(scale), label(std::move(name)) {
    for (const double tick : axis.ticks()) {
      if (!whole || tick == std::round(tick)) ticks.emplace_back(tick, tick_text(tick, unit));
    }
    if (!unit.empty() || ticks.size() < 2) return;
    const double first = ticks.front().first;
    const double step = ticks[1].first - first;
    const auto is_clear = [&](const auto& tick) {
      const double shown = std::strtod(tick.second.c_str(), nullptr);
      return tick.second.size() <= longest_tick && std::abs(shown - tick.first) < step / 100;
    };
    if (std::abs(first) < 20 * step || std::ranges::all_of(ticks, is_clear)) return;
    for (auto& [tick, text] : ticks) text = tick_text(step_of(tick - first), "");
    label += fmt::format(" {} {:.13g}", first < 0 ? "+" : "\u2212", std::abs(first));
  }

  // Without the noise of a subtraction.
  static double step_of(double difference) {
    return std::strtod(fmt::format("{:.2g}", difference).c_str(), nullptr);
  }

  Axis axis;
  std::string label;
  std::vector<std::pair<double, std::string>> ticks;
};

std::string label_at(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     html_text(text));
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart)
      : chart_(chart),
        x_(x_axis(), chart.x_label, "", chart.whole_x),
        y_(y_axis(), chart.y_label, chart.times ? "s" : "") {}

  std::string svg() const {
    std::string text = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)",
                                   chart_width, chart_height, html_text(chart_.title));
    text += grid();
    if (chart_.map) text += colours(*chart_.map);
    for (std::size_t i = 0; i < chart_.curves.size(); ++i) {
      text += fmt::format(R"(<g class="c{}">{}</g>)", i % colour_count, curve(chart_.curves[i]));
    }
    return text + "</svg>";
  }

 private:
  using Point = Curve::Point;

  // Points in a row that fall in one column of pixels. However many, four corners draw them.
  struct Column {
    std::vector<const Point*> points;
    bool follows_gap;
  };

  AxisFit fit() const { return chart_.times ? AxisFit() : AxisFit{.resolution = fine_resolution}; }

  Axis x_axis() const {
    if (chart_.map) return axis_of_cells(chart_.map->x);
    std::vector<double> values = chart_.rules;
    for (const Curve& curve : chart_.curves) {
      for (const Point& point : curve.points) values.push_back(point.x);
    }
    return {std::move(values), chart_.logarithmic_x, fit()};
  }

  Axis y_axis() const {
    if (chart_.map) return axis_of_cells(chart_.map->y);
    std::vector<double> values;
    for (const Curve& curve : chart_.curves) {
      for (const Point& point : curve.points)
        values.insert(values.end(), {point.y.value, point.y.low, point.y.high});
    }
    return {std::move(values), chart_.logarithmic_y, fit()};
  }

  double x(double value) const { return std::lerp(left_, right_, x_.axis.position(value)); }
  double y(double value) const { return std::lerp(bottom, top, y_.axis.position(value)); }

  static std::string upright_label(double x, const std::string& text) {
    if (text.empty()) return "";
    return fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                       label_at(-(top + bottom) / 2, x, "middle", text));
  }

  std::string grid() const {
    // A map covers the grid, so its lines stick out.
    const double overhang = chart_.map ? 3 : 0;
    std::string text = label_at((left_ + right_) / 2, chart_height - 4, "middle", x_.label) +
                       upright_label(14, y_.label);
    for (const auto& [tick, words] : y_.ticks) {
      text += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left_ - overhang, y(tick),
                          right_);
      text += label_at(left_ - 6, y(tick) + 4, "end", words);
    }
    for (const auto& [tick, words] : x_.ticks) {
      text +=
          fmt::format(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", x(tick), top, bottom + overhang);
      text += label_at(x(tick), bottom + 15, "middle", words);
    }
    for (const double rule : chart_.rules)
      text += fmt::format(R"(<path class="rule" d="M{:.1f} {}V{}"/>)", x(rule), top, bottom);
    return text;
  }

  std::string colours(const HeatMap& map) const {
    const auto image = [](double x, double width, const std::string& png) {
      const std::string box =
          fmt::format(R"(x="{}" y="{}" width="{}" height="{}")", x, top, width, bottom - top);
      return fmt::format(
          R"(<image {0} preserveAspectRatio="none" href="data:image/png;base64,{1}"/>)"
          R"(<rect {0} class="grid" fill="none"/>)",
          box, to_base64(png));
    };
    const ColourScale scale(map.values);
    const Ruler ruler(scale.axis(), map.label);
    // Two pixels to the unit, for a fine screen.
    const std::string cells = heat_map_png(map, scale, std::lround(2 * (right_ - left_)),
                                           std::lround(2 * (bottom - top)));
    std::string text = image(left_, right_ - left_, cells) + image(right_ + 8, 10, scale.png());
    for (const auto& [tick, words] : ruler.ticks) {
      const double level = std::lerp(bottom, top, ruler.axis.position(tick));
      text += label_at(right_ + 22, level + 4, "start", words);
    }
    return text + upright_label(chart_width - 6, ruler.label);
  }

  std::vector<Column> columns_of(const Curve& curve) const {
    std::vector<Column> columns;
    bool after_gap = true;
    for (const Point& point : curve.points) {
      if (!is_drawn(point, chart_)) {
        after_gap = true;
        continue;
      }
      if (columns.empty() || std::floor(x(point.x)) != std::floor(x(columns.back().points[0]->x)))
        columns.push_back({{}, after_gap});
      columns.back().points.push_back(&point);
      after_gap = false;
    }
    return columns;
  }

  std::string corners(const Column& column) const {
    const auto& points = column.points;
    const auto [lowest, highest] =
        std::ranges::minmax_element(points, {}, [](const Point* point) { return point->y.value; });
    std::string text;
    for (const auto corner : std::set{points.begin(), lowest, highest, points.end() - 1})
      text += fmt::format("{:.1f},{:.1f} ", x((*corner)->x), y((*corner)->y.value));
    return text;
  }

  // One bar that covers the errors of all these points.
  std::string error_bar(std::span<const Point* const> points) const {
    double low = INFINITY;
    double high = -low;
    for (const Point* point : points) {
      if (!(point->y.low < point->y.high)) continue;
      low = std::min(low, point->y.low);
      high = std::max(high, point->y.high);
    }
    if (low > high) return "";
    return fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}"/>)", x(points[0]->x), y(low), y(high));
  }

  std::string dot(const Point& point) const {
    return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"><title>{}</title></circle>)",
                       x(point.x), y(point.y.value), html_text(point.label));
  }

  std::string curve(const Curve& curve) const {
    const std::vector<Column> columns = columns_of(curve);
    std::string lines;
    std::string line;
    std::string band;
    std::string dots;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Column& column = columns[i];
      const bool ends_line = i + 1 == columns.size() || columns[i + 1].follows_gap;
      line += corners(column);
      if (ends_line && curve.line)
        lines += fmt::format(R"(<polyline points="{}"/>)", std::exchange(line, ""));
      if (curve.dots) {
        for (const Point* const& point : column.points)
          dots += error_bar({&point, 1}) + dot(*point);
        continue;
      }
      band += error_bar(column.points);
      if (column.follows_gap && ends_line) dots += dot(*column.points[0]);  // No line shows it.
    }
    return (band.empty() ? "" : R"(<g opacity=".35">)" + band + "</g>") + lines + dots;
  }

  static constexpr double top = 8;
  static constexpr double bottom = chart_height - 38;

  const Chart& chart_;
  Ruler x_;
  Ruler y_;
  double left_ = y_.label.empty() ? 58 : 76;
  double right_ = chart_width - (chart_.map ? 88 : y_.label.empty() ? 14 : 24);
};

}  // namespace

std::string html_text(const std::string& text) {
  return boost::property_tree::xml_parser::encode_char_entities(printable(text));
}

Axis::Axis(std::vector<double> values, bool logarithmic, AxisFit fit) : logarithmic_(logarithmic) {
  std::erase_if(values, [&](double value) { return !can_show(value, logarithmic); });
  if (values.empty()) return;
  const auto [smallest, largest] = std::ranges::minmax(values);
  const double least = scaled(smallest);
  const double most = scaled(largest);
  const bool has_spread = !logarithmic && most - least > fit.resolution * std::abs(most);
  const double least_room = logarithmic ? (least == most ? 0.3 : 0.005)
                            : most == 0 ? 0.005
                                        : 0.2 * std::abs(most);
  const double room = std::max(fit.margin * (most - least), has_spread ? 0 : least_room);
  low_ = least - room;
  high_ = most + room;
}

bool Axis::can_show(double value, bool logarithmic) {
  return std::abs(value) < 1e300 && (!logarithmic || value > 0);
}

double Axis::scaled(double value) const {
  return logarithmic_ ? std::log10(value) : value;
}

double Axis::position(double value) const {
  const double share = (scaled(value) - low_) / (high_ - low_);
  return share > 0 ? std::min(share, 1.0) : 0;
}

double Axis::value_at(double position) const {
  const double value = std::lerp(low_, high_, position);
  return logarithmic_ ? std::pow(10, value) : value;
}

std::vector<double> Axis::ticks() const {
  if (!logarithmic_) return round_values_between(low_, high_);
  const double low = std::pow(10, low_);
  const double high = std::pow(10, high_);
  if (high < 5 * low) return round_values_between(low, high);
  std::vector<double> ticks;
  const double step = std::ceil((high_ - low_) / (most_ticks - 0.5));
  const bool has_room = high_ - low_ < 2.2;
  for (const double exponent : multiples_between(low_ - (has_room ? 1 : 0), high_, step)) {
    ticks.push_back(std::pow(10, exponent));
    if (has_room) ticks.push_back(3 * ticks.back());
  }
  std::erase_if(ticks,
                [&](double tick) { return !std::isnormal(tick) || tick < low || tick > high; });
  return ticks.size() < 2 ? round_values_between(low, high) : ticks;
}

std::string tick_text(double value, const std::string& unit) {
  if (unit == "s" || unit == "J") {
    const std::string text = format_quantity(value, unit);
    return fmt::format("{:g}{}", std::stod(text), text.substr(text.find(' ')));
  }
  if (value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e5))
    return fmt::format("{:g}{}", value, unit);
  const double exponent = std::floor(std::log10(std::abs(value)) + 1e-9);
  return fmt::format("{:.3g}e{}{}", value / std::pow(10, exponent), exponent, unit);
}

bool is_drawn(const Curve::Point& point, const Chart& chart) {
  return Axis::can_show(point.x, chart.logarithmic_x) &&
         Axis::can_show(point.y.value, chart.logarithmic_y);
}

std::string chart_svg(const Chart& chart) {
  return Drawing(chart).svg();
}

}  // namespace reprise::harness::render
