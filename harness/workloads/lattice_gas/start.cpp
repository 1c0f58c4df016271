// The solid sites and the first state.

#include <fmt/format.h>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/lattice_gas/setup.hpp"
#include "reference/lattice_gas/serial.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::lattice_gas_adapter {
namespace {

using lattice_gas::true_x;
using std::int64_t;
using std::uint8_t;

constexpr int patch_side = 256;
constexpr int patch_steps = 1000;

// For each site, whether the pixel under it is bright.
std::vector<uint8_t> bright_sites(const Stencil& stencil, const lattice_gas::Options& options) {
  const Array image = stencil.file.read();
  const int64_t rows = image.spec().shape.rbegin()[1];
  const int64_t columns = image.spec().shape.back();
  std::vector<double> page(rows * columns);
  for (int64_t i = 0; i < rows * columns; ++i)
    page[i] = image.at(stencil.page * rows * columns + i).real();
  const auto [least, most] = std::ranges::minmax(page);
  const double threshold = stencil.threshold.value_or(least < most ? (least + most) / 2 : 0.5);

  std::vector<uint8_t> bright;
  for (int64_t y = 0; y < options.height; ++y) {
    const double* row = &page[(2 * y + 1) * rows / (2 * options.height) * columns];
    for (int64_t x = 0; x < options.width; ++x)
      bright.push_back(
          row[(4 * x + 1 + y % 2 * 2) * columns / (4 * options.width)] >= threshold ? 1 : 0);
  }
  return bright;
}

void mark_solids(const Setup& setup, std::span<uint8_t> solid) {
  std::ranges::fill(solid, 0);
  if (setup.mask) {
    std::ranges::transform(
        bright_sites(*setup.mask, setup.options), solid.begin(),
        [&](uint8_t bright) -> uint8_t { return (bright == 1) == setup.solid_is_bright ? 1 : 0; });
  }
  if (setup.mask && std::ranges::find(solid, 1) == solid.end())
    throw InputError(fmt::format(
        "nothing in '{}' is solid; check threshold and solid. What is transparent counts as dark",
        setup.mask->name));
  if (setup.is_channel) {
    std::ranges::fill(solid.first(setup.options.width), 1);
    std::ranges::fill(solid.last(setup.options.width), 1);
  }
  if (std::ranges::find(solid, 0) == solid.end())
    throw InputError("every site is solid; check dims, or the mask's threshold and solid");
}

// Each channel is filled with the chance d (1 + c.u / sound speed^2), and then coloured.
void fill(const Setup& setup, const lattice_gas::Options& lattice, uint8_t* state) {
  const std::vector<uint8_t> bright =
      setup.colours ? bright_sites(*setup.colours, lattice) : std::vector<uint8_t>();
  const bool is_mixed = setup.start == "mixture" || setup.start == "separated";
  const bool is_drop = setup.start == "drop";
  const bool is_slug = setup.start == "slug";
  const auto red_share = [&](int x, int y) -> double {
    if (is_mixed) return setup.fraction;
    if (setup.colours) return bright[int64_t{y} * lattice.width + x];
    if (is_slug) return x < setup.fraction * lattice.width ? 1 : 0;
    const double across = true_x(x, y) - lattice.width / 2.0;
    return !is_drop || std::hypot(across, (y - lattice.height / 2.0) * lattice_gas::row_spacing) <
                           setup.radius
               ? 1
               : 0;
  };
  const int channels = lattice.rule == lattice_gas::Rule::fhp1 ? 6 : lattice_gas::channels;
  const double swing =
      setup.start == "wave" ? setup.speed * channels / 3 * lattice_gas::row_spacing : 0;

  const SplitMix stream(lattice.seed);
  for (int y = 0; y < lattice.height; ++y) {
    for (int x = 0; x < lattice.width; ++x) {
      const int64_t site = int64_t{y} * lattice.width + x;
      const double drift =
          swing == 0 ? 0 : swing * std::sin(2 * std::numbers::pi * true_x(x, y) / lattice.width);
      const double share = red_share(x, y);
      unsigned occupied = 0;
      unsigned red = 0;
      for (int channel = 0; channel < channels; ++channel) {
        const double chance =
            std::min(1.0, setup.density * (1 + drift * lattice_gas::velocity(channel).y));
        const double drawn = stream.uniform(site * lattice_gas::channels + channel);
        occupied |= (drawn < chance ? 1U : 0U) << channel;
        red |= (drawn < chance * share ? 1U : 0U) << channel;
      }
      state[site] = static_cast<uint8_t>(red);
      state[lattice.sites() + site] = static_cast<uint8_t>(occupied & ~red);
    }
  }
}

void repeat_separated_patch(const Setup& setup, uint8_t* state) {
  lattice_gas::Options patch = setup.options;
  patch.width = std::min(patch.width, patch_side);
  patch.height = std::min(patch.height, patch_side);
  patch.force = 0;
  patch.seed = ~patch.seed;
  std::vector<uint8_t> aged(2 * patch.sites());
  fill(setup, patch, aged.data());
  const lattice_gas::Model model(patch);
  reference::LatticeGas gas(model, nullptr);
  for (int step = 0; step < patch_steps; ++step) gas.step(aged.data(), step);

  const int height = setup.options.height;
  for (int y = 0; y < 2 * height; ++y) {
    const uint8_t* row =
        &aged[(y / height * patch.height + y % height % patch.height) * patch.width];
    for (int x = 0; x < setup.options.width; x += patch.width)
      state = std::copy_n(row, std::min(patch.width, setup.options.width - x), state);
  }
}

}  // namespace

Arrays Setup::make_inputs() const {
  Arrays inputs = allocate(input_specs());
  if (has_solids()) mark_solids(*this, inputs.at("solid").values<uint8_t>());
  uint8_t* state = inputs.at("start").values<uint8_t>().data();
  start == "separated" ? repeat_separated_patch(*this, state) : fill(*this, options, state);
  if (!has_solids()) return inputs;
  for (int64_t site = 0; const uint8_t solid : inputs.at("solid").values<uint8_t>()) {
    if (solid != 0) state[site] = state[options.sites() + site] = 0;
    ++site;
  }
  return inputs;
}

}  // namespace reprise::harness::lattice_gas_adapter
