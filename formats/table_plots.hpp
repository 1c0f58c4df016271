// Plots of the CSV tables that workloads save, and of series too many or too long to draw whole.
#pragma once

#include <cstdint>

#include "formats/plot.hpp"

namespace reprise::harness::render {

// In both calls `csv` is a header and rows of numbers. Each of `columns` gets a plot, with the bars
// of NAME_error if the table has that. With no `columns`, all that follow the keys do.
// They throw std::invalid_argument if the table lacks a column, or a point of the grid.

// Against column number `x`. Any keys before it name the curves, along each of which x rises.
std::vector<Chart> plots_against(std::string_view csv, std::size_t x,
                                 std::vector<Quantity> columns = {});

// The first columns are a grid's axes, with `counts` values each, and the last changes fastest.
// Curves run along the longest. Two axes that would need too many curves make a heat map.
std::vector<Chart> plots_over(std::string_view csv, std::span<const std::int64_t> counts,
                              std::vector<Quantity> columns = {});

// As many of `count` curves as there are colours, evenly spaced from the first to the last.
struct FewCurves {
  explicit FewCurves(std::int64_t count);

  std::vector<std::int64_t> chosen;
  std::string title;  // It says so if some are left out.
};

// As curve_of. Of a long series, with even steps in x, it keeps each short stretch's ends, extremes
// and gaps, which look the same.
Curve outline_of(std::string name, std::span<const double> x, std::span<const double> y,
                 std::span<const double> errors = {});

}  // namespace reprise::harness::render
