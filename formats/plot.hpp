// Plots of what a workload saves, as SVG files. The report's charts draw them.
#pragma once

#include <span>

#include "formats/document.hpp"

namespace reprise::harness::render {

struct Quantity {
  std::string label;
  bool logarithmic = false;  // The axis stays linear if no value is above zero.
};

// `errors` is empty, or has the half-width of each point's bar. NaN in `y` leaves a gap.
// Throws std::invalid_argument if the lengths differ.
Curve curve_of(std::string name, std::span<const double> x, std::span<const double> y,
               std::span<const double> errors = {});

// Curves that have names get a legend. There are eight colours.
Chart plot_of(const Quantity& x, const Quantity& y, std::vector<Curve> curves);

// Throws std::invalid_argument unless the map has a value for each x and y, and those rise.
Chart plot_of(std::string x_label, std::string y_label, HeatMap map);

// The plots two abreast under a heading, each with its `title` if it has one.
std::string plots_file(const std::string& heading, const std::vector<Chart>& plots);

}  // namespace reprise::harness::render
