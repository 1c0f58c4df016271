#include "formats/table_plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>

#include "formats/chart.hpp"
#include "formats/text.hpp"

namespace reprise::harness::render {
namespace {

constexpr auto most_curves = static_cast<std::int64_t>(colour_count);
// Many to each column of pixels.
constexpr std::size_t outline_stretches = 4096;

struct RowSlice {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t stride = 1;
};

class SavedTable {
 public:
  SavedTable(std::string_view csv, std::size_t keys) : keys_(keys) {
    const std::vector<TextLine> lines = lines_of(csv);
    if (lines.empty()) throw std::invalid_argument("a plot needs a table with a header");
    split_cells(lines.front().text, ',', names_);
    if (keys >= names_.size()) throw std::invalid_argument("a plot needs a column of values");
    columns_.assign(names_.size(), std::vector<double>(lines.size() - 1, NAN));
    Cells cells;
    for (std::size_t row = 0; row + 1 < lines.size(); ++row) {
      split_cells(lines[row + 1].text, ',', cells);
      for (std::size_t i = 0; i < std::min(cells.size(), columns_.size()); ++i)
        std::from_chars(cells[i].begin(), cells[i].end(), columns_[i][row]);
    }
  }

  std::int64_t rows() const { return std::ssize(columns_.front()); }

  // Rows of one curve follow each other.
  std::vector<RowSlice> runs_along(std::size_t x) const {
    std::vector<RowSlice> runs;
    for (std::int64_t row = 0; row < rows(); ++row) {
      const auto changes = [&](const auto& key) { return key[row] != key[row - 1]; };
      if (row == 0 || std::ranges::any_of(std::span(columns_).first(x), changes) ||
          (x > 0 && columns_[x][row] < columns_[x][row - 1]))
        runs.push_back({row});
      ++runs.back().count;
    }
    return runs;
  }

  std::vector<Quantity> or_all(std::vector<Quantity> quantities) const {
    if (!quantities.empty()) return quantities;
    for (const std::string_view name : std::span(names_).subspan(keys_)) {
      if (!name.ends_with("_error")) quantities.push_back({std::string(name)});
    }
    return quantities;
  }

  std::vector<Chart> curve_plots(std::size_t x, const std::vector<Quantity>& quantities,
                                 const std::vector<RowSlice>& slices) const {
    const FewCurves few(std::ssize(slices));
    std::vector<Chart> plots;
    for (const Quantity& quantity : quantities) {
      const std::optional<std::size_t> error = find(quantity.label + "_error");
      std::vector<Curve> curves;
      for (const std::int64_t chosen : few.chosen) {
        const RowSlice& slice = slices[chosen];
        curves.push_back(outline_of(slices.size() > 1 ? name_of(slice, x) : "", values(x, slice),
                                    values(column_of(quantity), slice),
                                    error ? values(*error, slice) : std::vector<double>()));
      }
      plots.push_back(plot_of({std::string(names_[x])}, quantity, std::move(curves)));
      plots.back().title = few.title;
    }
    return plots;
  }

  Chart map_plot(std::size_t x, RowSlice across, std::size_t y, RowSlice up,
                 const Quantity& quantity) const {
    across = rising(x, across);
    up = rising(y, up);
    HeatMap map{quantity.label, values(x, across), values(y, up)};
    for (std::int64_t i = 0; i < up.count; ++i) {
      const RowSlice line{across.first + up.first + i * up.stride, across.count, across.stride};
      std::ranges::copy(values(column_of(quantity), line), std::back_inserter(map.values));
    }
    return plot_of(std::string(names_[x]), std::string(names_[y]), std::move(map));
  }

 private:
  // Not among the keys, which a user may have named like a result.
  std::optional<std::size_t> find(std::string_view name) const {
    for (std::size_t column = keys_; column < names_.size(); ++column) {
      if (names_[column] == name) return column;
    }
    return std::nullopt;
  }

  std::size_t column_of(const Quantity& quantity) const {
    if (const auto column = find(quantity.label)) return *column;
    throw std::invalid_argument("the table has no column " + quantity.label);
  }

  std::vector<double> values(std::size_t column, const RowSlice& slice) const {
    std::vector<double> taken(slice.count);
    for (std::int64_t i = 0; i < slice.count; ++i)
      taken[i] = columns_[column][slice.first + i * slice.stride];
    return taken;
  }

  RowSlice rising(std::size_t key, const RowSlice& slice) const {
    const std::int64_t last = slice.first + (slice.count - 1) * slice.stride;
    if (columns_[key][slice.first] <= columns_[key][last]) return slice;
    return {last, slice.count, -slice.stride};
  }

  std::string name_of(const RowSlice& slice, std::size_t x) const {
    std::string name;
    for (std::size_t key = 0; key < keys_; ++key) {
      if (key == x) continue;
      name += fmt::format("{}{} = {:g}", name.empty() ? "" : ", ", names_[key],
                          columns_[key][slice.first]);
    }
    return name;
  }

  std::size_t keys_;
  Cells names_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace

std::vector<Chart> plots_against(std::string_view csv, std::size_t x,
                                 std::vector<Quantity> columns) {
  const SavedTable table(csv, x + 1);
  return table.curve_plots(x, table.or_all(std::move(columns)), table.runs_along(x));
}

std::vector<Chart> plots_over(std::string_view csv, std::span<const std::int64_t> counts,
                              std::vector<Quantity> columns) {
  const SavedTable table(csv, counts.size());
  const auto stride_from = [&](std::size_t axis) {
    const auto faster = counts.subspan(axis);
    return std::reduce(faster.begin(), faster.end(), std::int64_t{1}, std::multiplies());
  };
  if (counts.empty() || stride_from(0) != table.rows())
    throw std::invalid_argument("the table needs a row for each point of the grid");
  columns = table.or_all(std::move(columns));
  const std::size_t x = std::ranges::max_element(counts) - counts.begin();
  const RowSlice along{0, counts[x], stride_from(x + 1)};

  for (std::size_t y = 0; y < counts.size(); ++y) {
    if (y == x || counts[y] <= most_curves || counts[x] * counts[y] != table.rows()) continue;
    std::vector<Chart> maps;
    maps.reserve(columns.size());
    for (const Quantity& quantity : columns)
      maps.push_back(table.map_plot(x, along, y, {0, counts[y], stride_from(y + 1)}, quantity));
    return maps;
  }
  std::vector<RowSlice> slices;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    if (row / along.stride % along.count == 0) slices.push_back({row, along.count, along.stride});
  }
  return table.curve_plots(x, columns, slices);
}

FewCurves::FewCurves(std::int64_t count) {
  const std::int64_t shown = std::min(count, most_curves);
  for (std::int64_t i = 0; i < shown; ++i)
    chosen.push_back(i == 0 ? 0 : i * (count - 1) / (shown - 1));
  if (shown < count) title = fmt::format("{} of {} curves", shown, count);
}

Curve outline_of(std::string name, std::span<const double> x, std::span<const double> y,
                 std::span<const double> errors) {
  const std::size_t stretch = x.size() / outline_stretches;
  const bool fits = y.size() == x.size() && (errors.empty() || errors.size() == x.size());
  if (stretch <= 4 || !fits) return curve_of(std::move(name), x, y, errors);
  std::vector<double> kept_x;
  std::vector<double> kept_y;
  std::vector<double> kept_errors;
  for (std::size_t first = 0; first < y.size(); first += stretch) {
    const std::size_t end = std::min(first + stretch, y.size());
    std::size_t lowest = first;
    std::size_t highest = first;
    for (std::size_t i = first; i < end; ++i) {
      if (!std::isfinite(y[i])) continue;
      if (!std::isfinite(y[lowest]) || y[i] < y[lowest]) lowest = i;
      if (!std::isfinite(y[highest]) || y[i] > y[highest]) highest = i;
    }
    for (std::size_t i = first; i < end; ++i) {
      if (i != first && i + 1 != end && i != lowest && i != highest && std::isfinite(y[i]))
        continue;
      kept_x.push_back(x[i]);
      kept_y.push_back(y[i]);
      if (!errors.empty()) kept_errors.push_back(errors[i]);
    }
  }
  return curve_of(std::move(name), kept_x, kept_y, kept_errors);
}

}  // namespace reprise::harness::render
