#include "formats/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "formats/chart.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness::render {
namespace {

// More dots than this would hide the line.
constexpr std::size_t most_dots = 64;

constexpr double line_height = 17;
constexpr double letter_width = 7;  // Generous, as the viewer chooses the font.
constexpr double indent = 20;
constexpr double gutter = 24;

// The colours of page.css, without its variables, which many editors of SVG cannot read.
constexpr const char* file_style =
    "text{font:12px sans-serif;fill:#1c2128}.heading{font-weight:bold}.note{fill:#59636e}"
    ".c0{color:#0072b2}.c1{color:#e69f00}.c2{color:#009e73}.c3{color:#d55e00}"
    ".c4{color:#cc79a7}.c5{color:#56b4e9}.c6{color:#b5a800}.c7{color:#1c2128}"
    ".grid{stroke:#d8dee4}.rule{stroke:#1c2128;stroke-dasharray:4 3}circle{fill:currentColor}"
    "g path,polyline{stroke:currentColor;stroke-width:1.4;stroke-linejoin:round;fill:none}";

// Cut to what fits in that width.
std::string fitted(const std::string& text, double width) {
  std::string whole = printable(text);
  const auto letters = static_cast<int>(width / letter_width);
  if (fmt::format("{:.{}}", whole, letters) == whole) return whole;
  return fmt::format("{:.{}}\u2026", whole, letters - 1);
}

std::string text_line(double x, double y, const char* style, const std::string& text,
                      double width) {
  return fmt::format(R"(<text x="{}" y="{}" class="{}">{}</text>)", x, y, style,
                     html_text(fitted(text, width)));
}

// What the plot cannot show, so that a gap is never silent.
std::vector<std::string> notes_on(const Chart& plot) {
  std::int64_t not_finite = 0;
  std::int64_t not_positive = 0;
  for (const Curve& curve : plot.curves) {
    for (const Curve::Point& point : curve.points) {
      if (is_drawn(point, plot)) continue;
      ++(Axis::can_show(point.x, false) && Axis::can_show(point.y.value, false) ? not_positive
                                                                                : not_finite);
    }
  }
  const auto has_no_colour = [](double value) { return !Axis::can_show(value, false); };
  const std::int64_t grey = plot.map ? std::ranges::count_if(plot.map->values, has_no_colour) : 0;
  std::vector<std::string> notes;
  const auto note = [&](std::int64_t count, const char* noun, const char* why) {
    if (count > 0)
      notes.push_back(fmt::format("{} {}{} {}", count, noun, count > 1 ? "s" : "", why));
  };
  note(not_finite, "point", "left out: NaN or infinite");
  note(not_positive, "point", "left out: zero or negative");
  note(grey, "cell", "in grey: NaN or infinite");
  return notes;
}

// A plot with its title above, and its legend and notes below.
class Panel {
 public:
  explicit Panel(const Chart& plot) {
    if (!plot.title.empty()) add_line("title", plot.title);
    svg += fmt::format(R"(<svg y="{}" width="{}" height="{}">{}</svg>)", height + 4, chart_width,
                       chart_height, chart_svg(plot));
    height += 4 + chart_height;
    add_legend(plot.curves);
    for (const std::string& note : notes_on(plot)) add_line("note", note);
  }

  std::string svg;
  double height = 0;

 private:
  static constexpr double room = chart_width - 2 * indent;

  void add_line(const char* style, const std::string& text) {
    height += line_height;
    svg += text_line(indent, height, style, text, room);
  }

  void add_legend(const std::vector<Curve>& curves) {
    constexpr double key_width = 18;
    double x = chart_width;
    for (std::size_t i = 0; i < curves.size(); ++i) {
      if (curves[i].name.empty()) continue;
      const std::string name = fitted(curves[i].name, room - key_width);
      const double width = key_width + letter_width * static_cast<double>(name.size());
      if (x + width > indent + room) {
        x = indent;
        height += line_height;
      }
      svg += fmt::format(R"(<g class="c{}"><path d="M{} {}h14" style="stroke-width:3"/></g>)",
                         i % colour_count, x, height - 4);
      svg += text_line(x + key_width, height, "legend", name, room);
      x += width + 6;
    }
  }
};

}  // namespace

Curve curve_of(std::string name, std::span<const double> x, std::span<const double> y,
               std::span<const double> errors) {
  if (y.size() != x.size() || (!errors.empty() && errors.size() != x.size()))
    throw std::invalid_argument("a curve needs a y for each x, and an error for each or for none");
  Curve curve{.name = std::move(name), .dots = x.size() <= most_dots};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double error = errors.empty() ? 0 : errors[i];
    std::string label = curve.dots ? fmt::format("{:.8g}: {:.12g}", x[i], y[i]) : "";
    if (curve.dots && error > 0) label += fmt::format(" \u00b1 {:.2g}", error);
    curve.points.push_back({x[i], {y[i], y[i] - error, y[i] + error}, std::move(label)});
  }
  return curve;
}

Chart plot_of(const Quantity& x, const Quantity& y, std::vector<Curve> curves) {
  Chart plot{.x_label = fitted(x.label, chart_height),
             .logarithmic_x = false,
             .curves = std::move(curves),
             .times = false,
             .y_label = fitted(y.label, chart_height - 2 * indent),
             .logarithmic_y = false};
  for (const Curve& curve : plot.curves) {
    for (const Curve::Point& point : curve.points) {
      plot.logarithmic_x |= x.logarithmic && Axis::can_show(point.x, true);
      plot.logarithmic_y |= y.logarithmic && Axis::can_show(point.y.value, true);
      plot.whole_x &= point.x == std::round(point.x);
    }
  }
  return plot;
}

Chart plot_of(std::string x_label, std::string y_label, HeatMap map) {
  const auto rises = [](const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) &&
           std::ranges::is_sorted(values);
  };
  if (map.values.empty() || map.values.size() != map.x.size() * map.y.size() || !rises(map.x) ||
      !rises(map.y))
    throw std::invalid_argument("a heat map needs rising x and y, and a value for each pair");
  Chart plot = plot_of({std::move(x_label)}, {std::move(y_label)}, std::vector<Curve>());
  plot.whole_x = std::ranges::all_of(map.x, [](double x) { return x == std::round(x); });
  map.label = fitted(map.label, chart_height - 2 * indent);
  plot.map = std::move(map);
  return plot;
}

std::string plots_file(const std::string& heading, const std::vector<Chart>& plots) {
  const double width = 2 * chart_width + gutter;
  std::string body = text_line(indent, 22, "heading", heading, width - 4 * indent);
  double row_top = 0;
  double height = 32;
  for (std::size_t i = 0; i < plots.size(); ++i) {
    if (i % 2 == 0) row_top = height;
    const Panel panel(plots[i]);
    body += fmt::format(R"(<svg x="{}" y="{}" width="{}" height="{}">{}</svg>)",
                        i % 2 == 0 ? 0 : chart_width + gutter, row_top, chart_width,
                        panel.height + 12, panel.svg);
    height = std::max(height, row_top + panel.height + 12);
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
      R"(<style>{2}</style><rect width="100%" height="100%" fill="#fff"/>{3}</svg>)"
      "\n",
      width, height, file_style, body);
}

}  // namespace reprise::harness::render
