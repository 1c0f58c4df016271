#include "formats/heat_map.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reprise::harness::render {
namespace {

constexpr AxisFit tight_fit{.margin = 0, .resolution = fine_resolution};

using Palette = std::array<Rgb, 5>;
constexpr Palette blue_to_red{
    {{20, 70, 150}, {115, 170, 215}, {250, 250, 250}, {240, 150, 115}, {165, 20, 35}}};
constexpr Palette pale_to_dark{
    {{255, 250, 205}, {160, 215, 180}, {60, 170, 195}, {35, 95, 170}, {10, 30, 90}}};
constexpr Rgb no_value{128, 128, 128};

// The least and the largest, or zeros. With both signs, zero lies halfway between the two.
std::vector<double> ends_of(const std::vector<double>& values) {
  double least = INFINITY;
  double most = -least;
  for (const double value : values) {
    if (!Axis::can_show(value, false)) continue;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (least > most) return {0, 0};
  const double reach = std::max(-least, most);
  return least < 0 && most > 0 ? std::vector{-reach, reach} : std::vector{least, most};
}

struct CellRange {
  std::int64_t first;
  std::int64_t end;
};

// For each pixel along an axis, the cells whose centres it holds, or else the nearest.
std::vector<CellRange> cells_of_pixels(const std::vector<double>& centres, std::int64_t pixels) {
  const Axis axis = axis_of_cells(centres);
  const auto value = [&](double pixel) {
    return axis.value_at(pixel / static_cast<double>(pixels));
  };
  const auto first_from = [&](double pixel) {
    return std::ranges::lower_bound(centres, value(pixel)) - centres.begin();
  };
  std::vector<CellRange> ranges;
  for (double pixel = 0; std::ssize(ranges) < pixels; ++pixel) {
    auto [first, end] = CellRange{first_from(pixel), first_from(pixel + 1)};
    if (first == end) {
      const bool earlier_is_nearer =
          first == std::ssize(centres) ||
          (first > 0 && value(pixel + 0.5) < std::midpoint(centres[first - 1], centres[first]));
      earlier_is_nearer ? --first : ++end;
    }
    ranges.push_back({first, end});
  }
  return ranges;
}

}  // namespace

ColourScale::ColourScale(const std::vector<double>& values)
    : ends_(ends_of(values)), axis_(ends_, false, tight_fit) {}

Rgb ColourScale::colour(double value) const {
  if (!Axis::can_show(value, false)) return no_value;
  const Palette& palette = ends_[0] < 0 && ends_[1] > 0 ? blue_to_red : pale_to_dark;
  const double place = axis_.position(value) * static_cast<double>(palette.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), palette.size() - 2);
  Rgb mixed;
  for (std::size_t i = 0; i < mixed.size(); ++i) {
    mixed[i] = static_cast<std::uint8_t>(std::lround(
        std::lerp(palette[below][i], palette[below + 1][i], place - static_cast<double>(below))));
  }
  return mixed;
}

std::string ColourScale::png() const {
  constexpr std::int64_t levels = 256;
  return paint_png(levels, 1, 1, [&](std::int64_t row, std::int64_t /*column*/) {
    return colour(axis_.value_at(1 - static_cast<double>(row) / (levels - 1)));
  });
}

Axis axis_of_cells(const std::vector<double>& centres) {
  const std::size_t count = centres.size();
  const double first_width = count > 1 ? centres[1] - centres[0] : 1;
  const double last_width = count > 1 ? centres[count - 1] - centres[count - 2] : 1;
  return {{centres.front() - first_width / 2, centres.back() + last_width / 2}, false, tight_fit};
}

std::string heat_map_png(const HeatMap& map, const ColourScale& scale, std::int64_t width,
                         std::int64_t height) {
  const std::vector<CellRange> across = cells_of_pixels(map.x, width);
  const std::vector<CellRange> up = cells_of_pixels(map.y, height);
  return paint_png(height, width, 1, [&](std::int64_t row, std::int64_t column) {
    const auto [first_x, end_x] = across[column];
    const auto [first_y, end_y] = up[height - 1 - row];
    double sum = 0;
    for (std::int64_t y = first_y; y < end_y; ++y) {
      for (std::int64_t x = first_x; x < end_x; ++x) sum += map.values[y * map.x.size() + x];
    }
    return scale.colour(sum / static_cast<double>((end_x - first_x) * (end_y - first_y)));
  });
}

}  // namespace reprise::harness::render
