#include <bit>

#include "harness/core/arrays/npy_header.hpp"
#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/lattice_gas/setup.hpp"

namespace reprise::harness::lattice_gas_adapter {
namespace {

using std::int64_t;

constexpr Rgb solid_grey{70, 70, 70};
constexpr Rgb empty_white{255, 255, 255};
constexpr Rgb pure_red{214, 48, 39};
constexpr Rgb pure_blue{49, 104, 190};
constexpr double bright_speed = 0.2;
constexpr int64_t most_pictures = 200;

// A particle on a solid site is turning back, and is no part of the flow.
lattice_gas::Totals fluid_in(const lattice_gas::State& state, const std::uint8_t* solid,
                             const lattice_gas::Window& window, int64_t& sites) {
  lattice_gas::Totals sum;
  for (int y = window.top; y < window.bottom; ++y) {
    for (int x = window.left; x < window.right; ++x) {
      if (solid != nullptr && solid[int64_t{y} * state.width + x] != 0) continue;
      const lattice_gas::Totals site = lattice_gas::totals_of(state, {x, y, x + 1, y + 1});
      sum = {sum.reds + site.reds, sum.blues + site.blues, sum.momentum_x + site.momentum_x,
             sum.momentum_y + site.momentum_y};
      ++sites;
    }
  }
  return sum;
}

// Means over the fluid in cells of bin x bin sites, for every frame. A cell with no particle has
// zeros.
struct Fields {
  Fields(const Setup& setup, const Array& frames, const std::uint8_t* solid)
      : rows((setup.options.height + setup.bin - 1) / setup.bin),
        columns((setup.options.width + setup.bin - 1) / setup.bin),
        colour({DType::f32, {setup.frames, rows, columns}}),
        density(colour.spec()),
        velocity({DType::f32, {setup.frames, rows, columns, 2}}) {
    for (int64_t cell = 0; cell < colour.spec().count(); ++cell) {
      const auto left = static_cast<int>(cell % columns * setup.bin);
      const auto top = static_cast<int>(cell / columns % rows * setup.bin);
      const lattice_gas::Window window{left, top, std::min(left + setup.bin, setup.options.width),
                                       std::min(top + setup.bin, setup.options.height)};
      int64_t sites = 0;
      const lattice_gas::Totals totals =
          fluid_in(setup.state_in(frames, cell / columns / rows), solid, window, sites);
      const auto per_particle = [&](int64_t sum, double unit) {
        return static_cast<float>(static_cast<double>(sum) * unit /
                                  static_cast<double>(std::max<int64_t>(1, totals.particles())));
      };
      colour.values<float>()[cell] = per_particle(totals.reds - totals.blues, 1);
      density.values<float>()[cell] =
          static_cast<float>(static_cast<double>(totals.particles()) /
                             static_cast<double>(std::max<int64_t>(1, sites)));
      velocity.values<float>()[2 * cell] = per_particle(totals.momentum_x, 0.5);
      velocity.values<float>()[2 * cell + 1] =
          per_particle(totals.momentum_y, lattice_gas::row_spacing);
    }
  }

  // `shade` gives a cell's brightness from 0 to 1.
  std::string picture(int64_t frame, const std::function<double(int64_t cell)>& shade) const {
    return paint_png(rows, columns, lattice_gas::row_spacing, [&](int64_t row, int64_t column) {
      const auto grey = static_cast<std::uint8_t>(
          255 * std::min(1.0, shade((frame * rows + row) * columns + column)));
      return Rgb{grey, grey, grey};
    });
  }

  int64_t rows;
  int64_t columns;
  Array colour;
  Array density;
  Array velocity;
};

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

std::string history_of(const Setup& setup, const Array& frames) {
  std::string table = "step,separation,mixed_sites,velocity_x,velocity_y\n";
  for (int64_t frame = 0; frame < setup.frames; ++frame) {
    const lattice_gas::Totals totals = lattice_gas::totals_of(setup.state_in(frames, frame));
    const auto particles = static_cast<double>(std::max<int64_t>(1, totals.particles()));
    table += lattice_adapter::csv_line(
        std::array{static_cast<double>(setup.step_of(frame)), separation_of(totals),
                   static_cast<double>(totals.mixed_sites),
                   static_cast<double>(totals.momentum_x) / 2 / particles,
                   static_cast<double>(totals.momentum_y) * lattice_gas::row_spacing / particles});
  }
  return table;
}

}  // namespace

std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& inputs,
                                            const Arrays& outputs) {
  const Array& frames = outputs.at("frames");
  const std::uint8_t* solid =
      setup.has_solids() ? inputs.at("solid").values<std::uint8_t>().data() : nullptr;
  const Fields fields(setup, frames, solid);
  std::map<std::string, std::string> files{{"history.csv", history_of(setup, frames)},
                                           {"colour.npy", npy_of(fields.colour)},
                                           {"density.npy", npy_of(fields.density)},
                                           {"velocity.npy", npy_of(fields.velocity)}};

  const auto densities = fields.density.values<float>();
  const auto velocities = fields.velocity.values<float>();
  const auto paint = [&](int64_t frame, const std::string& folder, const std::string& ending) {
    files[folder + "colour" + ending] = colour_picture(setup.state_in(frames, frame), solid);
    files[folder + "density" + ending] = fields.picture(
        frame, [&](int64_t cell) { return densities[cell] / lattice_gas::channels; });
    files[folder + "speed" + ending] = fields.picture(frame, [&](int64_t cell) {
      return std::hypot(velocities[2 * cell], velocities[2 * cell + 1]) / bright_speed;
    });
  };
  paint(setup.frames - 1, "", ".png");
  const int64_t stride = (setup.frames + most_pictures - 1) / most_pictures;
  for (int64_t frame = 0; setup.frames > 1 && frame < setup.frames; frame += stride)
    paint(frame, "frames/", fmt::format("_{:05}.png", frame));
  return files;
}

}  // namespace reprise::harness::lattice_gas_adapter
