#include "reference/cluster/axes.hpp"

#include "reference/support/threads.hpp"

namespace reprise::cluster {
namespace {

using std::int64_t;

// A cosine and a sine, which one instruction adds.
using Vector = int64_t __attribute__((vector_size(16)));

struct Tables {
  explicit Tables(const Ensemble& ensemble) {
    for (int s = 0; s < ensemble.model.q; ++s) {
      const Vector direction{ensemble.directions[2 * s], ensemble.directions[2 * s + 1]};
      spins[s] = direction >> mode_shift;
      turns[max_states - s] = Vector{direction[0], -direction[1]};
      turns[max_states + s] = direction;
    }
  }

  std::array<Vector, max_states> spins;
  std::array<Vector, 2 * max_states> turns;  // By the states' difference, plus max_states.
};

void add_to_mode(AxisTally& tally, Vector spin, const std::int32_t* wave) {
  for (int i = 0; i < 4; ++i) tally.mode[i] += spin[i / 2] * wave[i % 2];
}

// The spins of a row, or of a column, are added up before they are multiplied by the wave.
void tally_modes(const Sweep& sweep, const Tables& tables, const std::int32_t* waves,
                 Strip& strip) {
  constexpr int64_t width = 256;
  const Lattice& lattice = sweep.ensemble.lattice;
  const int64_t lx = lattice.lx;
  std::array<Vector, width> columns;
  for (int64_t left = 0; left < lx; left += width) {
    const int64_t count = std::min(width, lx - left);
    std::fill_n(columns.begin(), count, Vector{});
    for (int64_t row = strip.first / lx, end = strip.end / lx; row < end; ++row) {
      const std::uint8_t* spins = sweep.spins + row * lx + left;
      Vector sum{};
      for (int64_t i = 0; i < count; ++i) {
        const Vector spin = tables.spins[spins[i]];
        columns[i] += spin;
        sum += spin;
      }
      add_to_mode(strip.axes[1], sum, waves + 2 * (lx + row % lattice.ly));
      add_to_mode(strip.axes[2], sum, waves + 2 * (lx + lattice.ly + row / lattice.ly));
    }
    for (int64_t i = 0; i < count; ++i)
      add_to_mode(strip.axes[0], columns[i], waves + 2 * (left + i));
  }
}

void tally_bonds(const Sweep& sweep, const Tables& tables, Strip& strip) {
  const Lattice& lattice = sweep.ensemble.lattice;
  for (int64_t row = strip.first / lattice.lx, end = strip.end / lattice.lx; row < end; ++row) {
    for_bonds_of_row(lattice, row, [&](const Stretch& stretch) {
      const std::uint8_t* lower = sweep.spins + stretch.site;
      const std::uint8_t* upper = sweep.spins + stretch.above;
      Vector sum{};
      for (int i = 0; i < stretch.count; ++i) sum += tables.turns[max_states + upper[i] - lower[i]];
      strip.axes[stretch.axis].cosine += sum[0];
      strip.axes[stretch.axis].sine += sum[1];
    });
  }
}

}  // namespace

void tally_axes(const Sweep& sweep, const std::int32_t* waves, std::span<Strip> strips,
                std::span<AxisTally> tallies) {
  const Tables tables(sweep.ensemble);
  const auto tally_strip = [&](int64_t i) {
    strips[i].axes = {};
    tally_modes(sweep, tables, waves, strips[i]);
    if (sweep.ensemble.model.kind == Kind::clock) tally_bonds(sweep, tables, strips[i]);
  };
  strips.size() == 1 ? tally_strip(0) : parallel_for(std::ssize(strips), tally_strip);
  std::ranges::fill(tallies, AxisTally{});
  for (const Strip& strip : strips) {
    for (std::size_t axis = 0; axis < tallies.size(); ++axis) {
      for (int i = 0; i < 4; ++i) tallies[axis].mode[i] += strip.axes[axis].mode[i];
      tallies[axis].cosine += strip.axes[axis].cosine;
      tallies[axis].sine += strip.axes[axis].sine;
    }
  }
}

}  // namespace reprise::cluster
