// A random state, for the tests of the gas.
#pragma once

#include "reference/lattice_gas/serial.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::test {

struct GasTrial {
  // A third of the sites are red, a third blue and a third mixed. Solid sites start with particles
  // too.
  explicit GasTrial(const lattice_gas::Options& options, double solid_share = 0)
      : model(options), state(2 * options.sites()), solid(solid_share > 0 ? options.sites() : 0) {
    const SplitMix stream(options.sites());
    for (std::int64_t site = 0; site < options.sites(); ++site) {
      const std::uint64_t bits = stream.bits(site);
      const bool is_fhp1 = options.rule == lattice_gas::Rule::fhp1;
      const std::uint64_t occupied = is_fhp1 ? bits & 63 : (bits | (bits >> 8 & bits >> 16)) & 127;
      const std::uint64_t reds =
          is_fhp1 ? 127 : std::array<std::uint64_t, 3>{0, 127, bits >> 24}[(bits >> 32) % 3];
      state[site] = static_cast<std::uint8_t>(occupied & reds);
      state[options.sites() + site] = static_cast<std::uint8_t>(occupied & ~reds);
      if (!solid.empty()) solid[site] = stream.uniform(site) < solid_share ? 1 : 0;
    }
  }

  lattice_gas::Planes planes() { return {state, model.state_extents()}; }
  // Of `solid`, or of a copy of it.
  lattice_gas::Marks marks(const std::uint8_t* data) const {
    return {solid.empty() ? nullptr : data, {model.height, model.width}};
  }

  // Returns the pushes.
  std::int64_t advance(std::int64_t first, std::int64_t count) {
    std::int64_t pushes = 0;
    reference::LatticeGas(model, marks(solid.data())).advance(planes(), &pushes, first, count);
    return pushes;
  }

  lattice_gas::Model model;
  std::vector<std::uint8_t> state;
  std::vector<std::uint8_t> solid;
};

}  // namespace reprise::test
