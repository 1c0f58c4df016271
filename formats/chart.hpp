// Axes and drawings, for the HTML writer and for the plots that are saved.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/document.hpp"

namespace reprise::harness::render {

inline constexpr std::size_t colour_count = 8;  // The classes c0, c1, ... of page.css.

// Its class in page.css.
constexpr const char* class_of(Tone tone) {
  return std::array{"plain", "good", "bad", "unsure"}[static_cast<std::size_t>(tone)];
}

// Safe in an element and in a quoted attribute.
std::string html_text(const std::string& text);

// Small, so that its text is legible when a phone shows it at full width.
inline constexpr double chart_width = 380;
inline constexpr double chart_height = 230;

struct AxisFit {
  double margin = 0.05;      // At each end, as a share of the values' range.
  double resolution = 1e-4;  // A range below this share of the values counts as none.
};

// For computed results: just above the noise of rounding.
inline constexpr double fine_resolution = 1e-11;

class Axis {
 public:
  // Covers the values, with a little room. Those that it cannot show, such as NaN, are ignored.
  Axis(std::vector<double> values, bool logarithmic, AxisFit fit = {});

  static bool can_show(double value, bool logarithmic);

  // From 0 to 1. A value off the axis is held at its end.
  double position(double value) const;
  double value_at(double position) const;
  // Two to five round values.
  std::vector<double> ticks() const;

 private:
  double scaled(double value) const;

  bool logarithmic_;
  double low_ = 0;  // Scaled.
  double high_ = 1;
};

std::string tick_text(double value, const std::string& unit);

// Any other point leaves a gap in its curve.
bool is_drawn(const Curve::Point& point, const Chart& chart);

// An element of a page, which styles it.
std::string chart_svg(const Chart& chart);

}  // namespace reprise::harness::render
