#include "formats/sequences/logo.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/core/arrays/picture.hpp"

namespace reprise::harness {
namespace {

constexpr int column_pixels = 48;
constexpr int logo_height = 240;
constexpr int samples = 3;  // Along each side of a pixel.
constexpr int white = 255;
constexpr std::array<Rgb, 4> inks{{{16, 150, 72}, {37, 92, 153}, {247, 179, 43}, {214, 40, 57}}};

// x runs from -1 to 1, and y upwards from 0 to 1.
bool is_inked(int base, double x, double y) {
  if (std::abs(x) > 1) return false;
  if (base == 3) return y > 0.83 || std::abs(x) < 0.22;
  if (base == 0) {
    const double inside_edge = 1 - 0.78 * y - std::abs(x);
    return inside_edge > 0 && (inside_edge < 0.42 || (y > 0.2 && y < 0.36));
  }
  const double v = 2 * y - 1;
  if (x * x + v * v > 1) return false;
  const bool on_ring = std::pow(x / 0.6, 2) + std::pow(v / 0.68, 2) > 1;
  if (base == 1) return on_ring && (x < 0 || std::abs(v) > 0.35);
  return (on_ring && (x < 0 || v < 0 || v > 0.4)) || (x > 0.05 && v < 0.05 && v > -0.25);
}

struct Slice {
  int base;
  double y;  // Within its letter.
};

// The letter at this height, if any. The commonest base is on top.
std::optional<Slice> slice_at(const BaseCounts& column, double bits) {
  const double total = std::reduce(column.begin(), column.end());
  double information = 2;
  for (const double count : column)
    information += count > 0 ? count / total * std::log2(count / total) : 0;
  std::array order{0, 1, 2, 3};
  std::ranges::sort(order, {}, [&](int base) { return std::pair(column[base], base); });
  for (const int base : order) {
    const double letter = information * column[base] / total;
    if (bits < letter) return Slice{base, bits / letter};
    bits -= letter;
  }
  return std::nullopt;
}

// One column's part of a row of pixels.
void paint_row(const BaseCounts& column, int y, std::span<std::uint8_t> pixels) {
  static constexpr auto places = [] {
    std::array<std::array<double, samples>, column_pixels> all{};
    for (int x = 0; x < column_pixels; ++x) {
      for (int i = 0; i < samples; ++i)
        all[x][i] = 2.16 * ((x + (i + 0.5) / samples) / column_pixels - 0.5);
    }
    return all;
  }();
  std::array<int, 3 * std::size_t{column_pixels}> sums{};
  sums.fill(white * samples * samples);
  for (int j = 0; j < samples; ++j) {
    const auto slice = slice_at(column, 2 - 2 * (y + (j + 0.5) / samples) / logo_height);
    if (!slice) continue;
    for (int x = 0; x < column_pixels; ++x) {
      int inked = 0;
      for (const double place : places[x]) inked += is_inked(slice->base, place, slice->y) ? 1 : 0;
      for (int k = 0; k < 3; ++k) sums[3 * x + k] -= inked * (white - inks[slice->base][k]);
    }
  }
  std::ranges::transform(sums, pixels.begin(), [](int sum) {
    return static_cast<std::uint8_t>(sum / (samples * samples));
  });
}

}  // namespace

std::string draw_logo(const std::vector<BaseCounts>& matrix) {
  const Array pixels({DType::u8, {logo_height, column_pixels * std::ssize(matrix), 3}});
  std::span<std::uint8_t> left = pixels.values<std::uint8_t>();
  for (int y = 0; y < logo_height; ++y) {
    for (const BaseCounts& column : matrix) {
      paint_row(column, y, left);
      left = left.subspan(3 * std::size_t{column_pixels});
    }
  }
  return encode_png(pixels);
}

}  // namespace reprise::harness
