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
  if (std::hypot(x, v) > 1) return false;
  const bool on_ring = std::hypot(x / 0.6, v / 0.68) > 1;
  if (base == 1) return on_ring && (x < 0 || std::abs(v) > 0.35);
  return (on_ring && (x < 0 || v < 0 || v > 0.4)) || (x > 0.05 && v < 0.05 && v > -0.25);
}

// The commonest base is on top.
Rgb colour_at(const BaseCounts& column, double x, double bits) {
  const double total = std::reduce(column.begin(), column.end());
  double information = 2;
  for (const double count : column)
    information += count > 0 ? count / total * std::log2(count / total) : 0;
  std::array order{0, 1, 2, 3};
  std::ranges::stable_sort(order, {}, [&](int base) { return column[base]; });
  for (const int base : order) {
    const double letter = information * column[base] / total;
    if (bits < letter) return is_inked(base, x, bits / letter) ? inks[base] : Rgb{255, 255, 255};
    bits -= letter;
  }
  return {255, 255, 255};
}

}  // namespace

std::string draw_logo(const std::vector<BaseCounts>& matrix) {
  const Array pixels({DType::u8, {logo_height, column_pixels * std::ssize(matrix), 3}});
  auto next = pixels.values<std::uint8_t>().begin();
  for (int y = 0; y < logo_height; ++y) {
    for (int x = 0; x < column_pixels * std::ssize(matrix); ++x) {
      std::array<int, 3> sums{};
      for (int i = 0; i < samples; ++i) {
        for (int j = 0; j < samples; ++j) {
          const double across = (x % column_pixels + (i + 0.5) / samples) / column_pixels;
          const Rgb colour = colour_at(matrix[x / column_pixels], 2.16 * (across - 0.5),
                                       2 - 2 * (y + (j + 0.5) / samples) / logo_height);
          std::ranges::transform(sums, colour, sums.begin(), std::plus());
        }
      }
      for (const int sum : sums) *next++ = static_cast<std::uint8_t>(sum / (samples * samples));
    }
  }
  return encode_png(pixels);
}

}  // namespace reprise::harness
