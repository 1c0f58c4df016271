// Pictures as [row][column][colour], with 8 bits of red, green and blue.
#pragma once

#include <cstdint>

#include "reference/support/view.hpp"

namespace reprise::geodesic {

// A panorama of squares of 10 degrees, in four colours that meet behind the hole. Its rows must be
// a multiple of 18, and its columns twice as many.
void paint_grid(View<std::uint8_t, 3> panorama);

// Averages each square of rays into a pixel. Throws std::invalid_argument unless the squares fit.
void average_rays(View<const std::uint8_t, 3> rays, View<std::uint8_t, 3> pixels);

}  // namespace reprise::geodesic
