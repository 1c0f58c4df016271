#include "harness/workloads/geodesic/backdrop.hpp"

#include "formats/images/colour.hpp"
#include "harness/core/arrays/picture.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/workloads/geodesic/arrays.hpp"
#include "reference/geodesic/shading.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

// Squares of 10 degrees, in four colours that meet behind the hole.
Array paint_grid() {
  constexpr int per_square = 40;
  constexpr int rows = 18 * per_square;
  constexpr std::array<Rgb, 4> quarters{
      {{90, 170, 110}, {210, 90, 80}, {80, 120, 210}, {220, 190, 80}}};
  const Array pixels({DType::u8, {rows, 2 * rows, 3}});
  auto next = pixels.values<std::uint8_t>().begin();
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < 2 * rows; ++x) {
      const bool is_dark = (x / per_square + y / per_square) % 2 == 1;
      for (const std::uint8_t level : quarters[2 * (2 * y / rows) + x / rows])
        *next++ = is_dark ? level / 2 : level;
    }
  }
  return pixels;
}

}  // namespace

Arrays make_backdrop(const Options& options, std::uint64_t seed) {
  if (options.has("panorama")) {
    try {
      return {{"panorama", read_colour_picture(options.text("panorama"))}};
    } catch (const InputError& error) {
      options.require(false, {"panorama"}, error.what());
    }
  }
  if (options.text("sky") == "grid") return {{"panorama", paint_grid()}};
  if (options.text("sky") == "stars")
    return {{"stars", as_array<float>(geodesic::make_stars(seed))}};
  return {};
}

}  // namespace reprise::harness::geodesic_adapter
