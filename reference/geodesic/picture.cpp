#include "reference/geodesic/picture.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::geodesic {

void paint_grid(View<std::uint8_t, 3> panorama) {
  constexpr std::uint8_t quarters[4][3]{
      {90, 170, 110}, {210, 90, 80}, {80, 120, 210}, {220, 190, 80}};
  const std::int64_t per_square = panorama.extent(0) / 18;
  const std::int64_t rows = 18 * per_square;
  panorama.require("panorama", {rows, 2 * rows, 3});
  std::uint8_t* next = panorama.data();
  for (std::int64_t y = 0; y < rows; ++y) {
    for (std::int64_t x = 0; x < 2 * rows; ++x) {
      const bool is_dark = (x / per_square + y / per_square) % 2 == 1;
      for (const std::uint8_t level : quarters[2 * (2 * y / rows) + x / rows])
        *next++ = is_dark ? level / 2 : level;
    }
  }
}

void average_rays(View<const std::uint8_t, 3> rays, View<std::uint8_t, 3> pixels) {
  const std::int64_t side =
      std::max<std::int64_t>(1, rays.extent(0) / std::max<std::int64_t>(1, pixels.extent(0)));
  rays.require("rays", {side * pixels.extent(0), side * pixels.extent(1), 3});
  pixels.require("pixels", {pixels.extent(0), pixels.extent(1), 3});
  std::uint8_t* next = pixels.data();
  if (side == 1) {
    std::ranges::copy(rays.flat(), next);
    return;
  }
  // Squares are close to intensities, which are what adds.
  const auto count = static_cast<double>(side * side);
  const std::int64_t pitch = 3 * rays.extent(1);
  for (std::int64_t y = 0; y < rays.extent(0); y += side) {
    for (std::int64_t x = 0; x < rays.extent(1); x += side) {
      for (int colour = 0; colour < 3; ++colour) {
        double sum = 0;
        for (std::int64_t i = 0; i < side * side; ++i) {
          const int level = rays.data()[(y + i / side) * pitch + 3 * (x + i % side) + colour];
          sum += level * level;
        }
        *next++ = static_cast<std::uint8_t>(std::lround(std::sqrt(sum / count)));
      }
    }
  }
}

}  // namespace reprise::geodesic
