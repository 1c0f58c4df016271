#include <bit>

#include "harness/core/arrays/npy_header.hpp"
#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/lattice_gas/setup.hpp"

namespace reprise::harness::lattice_gas_adapter {
namespace {

constexpr Rgb solid_grey{70, 70, 70};
constexpr Rgb empty_white{255, 255, 255};
constexpr Rgb pure_red{214, 48, 39};
constexpr Rgb pure_blue{49, 104, 190};
constexpr double bright_speed = 0.2;
constexpr int64_t most_pictures = 200;
constexpr double cells_across = 256;

// `shade` gives a cell's brightness from 0 to 1.
std::string grey_picture(const lattice_gas::Fields& fields, int64_t frame, const auto& shade) {
  return paint_png(
      fields.rows, fields.columns, lattice_gas::row_spacing, [&](int64_t row, int64_t column) {
        const int64_t cell = (frame * fields.rows + row) * fields.columns + column;
        const auto grey = static_cast<std::uint8_t>(255 * std::min<double>(1, shade(cell)));
        return Rgb{grey, grey, grey};
      });
}

std::string colour_picture(const lattice_gas::State& state, const std::uint8_t* solid) {
  return paint_png(state.height, state.width, lattice_gas::row_spacing, [&](int64_t y, int64_t x) {
    if (solid != nullptr && solid[y * state.width + x] != 0) return solid_grey;
    const int reds = std::popcount(state.red(static_cast<int>(x), static_cast<int>(y)));
    const int blues = std::popcount(state.blue(static_cast<int>(x), static_cast<int>(y)));
    Rgb blend = empty_white;
    for (int i = 0; i < 3 && reds + blues > 0; ++i)
      blend[i] =
          static_cast<std::uint8_t>((reds * pure_red[i] + blues * pure_blue[i]) / (reds + blues));
    return blend;
  });
}

}  // namespace

Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs) {
  const lattice_gas::Frames frames(setup.recording_in(outputs));
  const lattice_gas::Marks solid = setup.solid_in(inputs);
  const double usual_bin =
      std::round(std::max(setup.model.width, setup.model.height) / cells_across);
  const auto fields =
      frames.fields(solid, setup.bin.value_or(std::max(4, static_cast<int>(usual_bin))));
  Problem::Files files{
      {"history.csv", "step,separation,mixed_sites,velocity_x,velocity_y\n"},
      {"colour.npy", npy_of(Array::of({setup.frames, fields.rows, fields.columns}, fields.colour))},
      {"density.npy",
       npy_of(Array::of({setup.frames, fields.rows, fields.columns}, fields.density))},
      {"velocity.npy",
       npy_of(Array::of({setup.frames, fields.rows, fields.columns, 2}, fields.velocity))}};
  for (int64_t frame = 0; const lattice_gas::Totals& totals : frames.totals()) {
    files["history.csv"] += lattice_adapter::csv_line(std::array{
        static_cast<double>(setup.schedule().step_of(frame++)), totals.separation(),
        static_cast<double>(totals.mixed_sites), totals.velocity_x(), totals.velocity_y()});
  }

  const auto paint = [&](int64_t frame, const std::string& folder, const std::string& ending) {
    files[folder + "colour" + ending] = colour_picture(frames[frame], solid.data());
    files[folder + "density" + ending] = grey_picture(
        fields, frame, [&](int64_t cell) { return fields.density[cell] / lattice_gas::channels; });
    files[folder + "speed" + ending] = grey_picture(fields, frame, [&](int64_t cell) {
      return std::hypot(fields.velocity[2 * cell], fields.velocity[2 * cell + 1]) / bright_speed;
    });
  };
  paint(setup.frames - 1, "", ".png");
  const int64_t stride = (setup.frames + most_pictures - 1) / most_pictures;
  for (int64_t frame = 0; setup.frames > 1 && frame < setup.frames; frame += stride)
    paint(frame, "frames/", fmt::format("_{:05}.png", frame));
  return files;
}

}  // namespace reprise::harness::lattice_gas_adapter
