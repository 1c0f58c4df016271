// The spin models, and what both Swendsen-Wang programs are given.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "reference/lattice/lattice.hpp"
#include "reference/lattice/stream.hpp"
#include "reference/support/view.hpp"

namespace reprise::cluster {

using lattice::Lattice;

// A spin is a byte, and a label is a site's index in 32 bits.
inline constexpr int max_states = 256;
inline constexpr std::int64_t max_sites = std::int64_t{1} << 31;

enum class Kind { ising, potts, clock };

// State s is the spin 1 - 2 s of Ising, colour s of Potts, or the angle 2 pi s / q of the clock.
// XY is the clock with max_states angles.
struct Model {
  Kind kind = Kind::ising;
  int q = 2;

  // How many distances from a mirror line a spin can have.
  constexpr int distances() const { return kind == Kind::clock ? q / 2 + 1 : 1; }
};

// Where it is known.
std::optional<double> critical_beta(const Model& model, int dimensions);
// Whether a chain from equal spins may stay in the wrong phase of a first-order transition.
bool may_have_two_phases(const Model& model, int dimensions, double beta);

// Cosines and sines are integers, so that their sums are the same in any order.
inline constexpr double fixed_point_one = 1 << 28;

// One configuration's sums.
struct Tally {
  std::int64_t alignment = 0;  // Over bonds: 1 if equal or, for the clock, the cosine.
  std::int64_t x = 0;  // Over sites, the cosine. For Potts, over colours, the count squared.
  std::int64_t y = 0;  // Over sites, the sine.
};

// The factors of a Fourier mode are coarser, so that their products' sum fits in 64 bits.
inline constexpr int mode_shift = 13;
inline constexpr double mode_factor_one = fixed_point_one / (1 << mode_shift);

// One configuration's sums for one axis. A Potts colour counts as the clock's angle here.
struct AxisTally {
  // Over sites, the spin's cosine and sine, shifted by mode_shift, times those of the longest wave:
  // mode[2 * spin's + wave's].
  std::array<std::int64_t, 4> mode{};
  // For the clock, over bonds, those of the upper spin's angle less the lower one's.
  std::int64_t cosine = 0;
  std::int64_t sine = 0;
};

constexpr std::array<int, 3> sides_of(const Lattice& lattice) {
  return {lattice.lx, lattice.ly, lattice.lz};
}

// For one site.
double energy_of(const Model& model, const Lattice& lattice, const Tally& tally);
double squared_order_of(const Model& model, const Lattice& lattice, const Tally& tally);

// (q, 2): each state's cosine and sine.
std::vector<std::int32_t> direction_table(const Model& model);
// (lx + ly + lz, 2): the cosine and sine of each axis's longest wave, at each place along it. They
// add up to exactly 0, so no magnetisation leaks into a mode.
std::vector<std::int32_t> wave_table(const Lattice& lattice);
// (betas, distances, distances): a bond that may open does so if its draw is below this.
std::vector<std::uint32_t> threshold_table(const Model& model, std::span<const double> betas);

// Independent chains: `runs` at the first temperature, then at the next.
struct Ensemble {
  Lattice lattice;
  Model model;
  int temperatures = 1;
  int runs = 1;
  lattice::Stream stream{0};
  const std::int32_t* directions = nullptr;
  const std::uint32_t* thresholds = nullptr;

  static constexpr const char* stream_name = "philox4x32-7/cluster/1";

  constexpr std::int64_t chains() const { return std::int64_t{temperatures} * runs; }
  constexpr const std::uint32_t* thresholds_of(std::uint32_t chain) const {
    return thresholds + std::int64_t{chain / runs} * model.distances() * model.distances();
  }

  // Words 0 to 2 decide the site's bonds. Word 3 decides its cluster, if it is the root.
  constexpr Draw site_draw(std::uint32_t site, std::uint32_t sweep, std::uint32_t chain) const {
    return stream.draw(site, sweep, chain, 0);
  }
  // The mirror line has the angle pi r / q. Odd r are needed too, or with an even q no spin would
  // ever change its parity.
  constexpr int mirror(std::uint32_t sweep, std::uint32_t chain) const {
    return static_cast<int>(lattice::choose(stream.draw(0, sweep, chain, 1)[0], model.q));
  }
};

// Sweeps `first` to `first + count - 1` of every chain.
struct Sweeps {
  View<std::uint8_t, 2> spins;  // (chains, sites)
  View<Tally, 2> tallies;       // (count, chains): of the configuration that each started from.
  std::int64_t first = 0;
  // Given the wave_table, a further pass over the spins fills these as it does the tallies.
  const std::int32_t* waves = nullptr;
  View<AxisTally, 3> axis_tallies{};  // (count, chains, dimensions)

  // Throws std::invalid_argument if the extents do not fit the ensemble.
  std::int64_t count_for(const Ensemble& ensemble) const {
    spins.require("spins", {ensemble.chains(), ensemble.lattice.sites()});
    tallies.require("tallies", {tallies.extent(0), ensemble.chains()});
    if (waves != nullptr) {
      axis_tallies.require("axis_tallies",
                           {tallies.extent(0), ensemble.chains(), ensemble.lattice.dimensions});
    }
    return tallies.extent(0);
  }
  // So many of them, after skipping some.
  Sweeps part(std::int64_t skipped, std::int64_t count) const {
    return {spins, tallies.rows(skipped, count), first + skipped, waves,
            axis_tallies.rows(skipped, count)};
  }
  std::span<AxisTally> axes_of(std::int64_t sweep, std::int64_t chain) const {
    return axis_tallies[sweep].subspan(chain * axis_tallies.extent(2), axis_tallies.extent(2));
  }
};

}  // namespace reprise::cluster
