// The immiscible lattice gas of Rothman and Keller, J. Stat. Phys. 52, 1119 (1988), with a colour
// field of any range.
#include <algorithm>
#include <bit>
#include <tuple>

#include "reference/lattice_gas/serial.hpp"

namespace reprise::reference::plain {
namespace {

using lattice_gas::Model;
using lattice_gas::momentum_of;
using lattice_gas::Vector;
using lattice_gas::velocity;

// Bit i is set if channel i holds a particle of that colour.
struct Site {
  unsigned red;
  unsigned blue;
};

// The site at x + distance c_i. Odd rows lie half a site to the right.
std::int64_t hop(const Model& model, std::int64_t site, int channel, int distance) {
  const auto wrap = [](std::int64_t i, int period) { return (i % period + period) % period; };
  const std::int64_t y = site / model.width;
  const std::int64_t half_steps = 2 * (site % model.width) + y % 2 + distance * velocity(channel).x;
  return wrap(y + distance * velocity(channel).y, model.height) * model.width +
         wrap(half_steps, 2 * model.width) / 2;
}

// A collision keeps the reds, the blues and the momentum. FHP-I only turns head-on pairs and
// symmetric triples of one colour, and always does.
std::vector<Site> outcomes_of(const Model& model, Site before) {
  const auto conserved = [](Site site) {
    const Vector momentum = momentum_of(site.red | site.blue);
    return std::tuple(std::popcount(site.red), std::popcount(site.blue), momentum.x, momentum.y);
  };
  const bool is_fhp1 =
      model.rule == lattice_gas::Rule::fhp1 && (before.red == 0 || before.blue == 0);
  const unsigned occupied = before.red | before.blue;
  const std::array turning{0b001001U, 0b010010U, 0b100100U, 0b010101U, 0b101010U};
  if (is_fhp1 && std::ranges::count(turning, occupied) == 0) return {before};
  std::vector<Site> outcomes;
  for (unsigned blue = 0; blue < 128; ++blue) {
    for (unsigned red = 0; red < 128; ++red) {
      if (is_fhp1 && ((red | blue) == occupied || (red | blue) >= 64)) continue;
      if ((red & blue) == 0 && conserved({red, blue}) == conserved(before))
        outcomes.push_back({red, blue});
    }
  }
  return outcomes;
}

Site collide(const Model& model, Site before, Vector field, std::uint32_t word) {
  // The colour flux is q = sum of c_i (red_i - blue_i). This is 4 q.F.
  const auto score = [&](Site site) {
    const Vector red = momentum_of(site.red);
    const Vector blue = momentum_of(site.blue);
    return (red.x - blue.x) * field.x + 3 * (red.y - blue.y) * field.y;
  };
  const std::vector<Site> outcomes = outcomes_of(model, before);
  const int best = score(std::ranges::max(outcomes, {}, score));
  // An outcome has the weight exp(q.F / T). At T = 0, only those with the largest q.F have any.
  const auto weight = [&](Site site) {
    return best - score(site) < std::ssize(model.odds) ? model.odds[best - score(site)] : 0;
  };
  std::uint32_t total = 0;
  for (const Site site : outcomes) total += weight(site);
  auto chosen = outcomes.begin();
  for (std::uint32_t left = lattice::choose(word, total); left >= weight(*chosen); ++chosen)
    left -= weight(*chosen);
  return *chosen;
}

}  // namespace

std::int64_t lattice_gas_step(lattice_gas::Planes state, lattice_gas::Marks solid,
                              const Model& model, std::uint32_t time) {
  state.require("state", model.state_extents());
  const std::uint8_t* solids = model.data_of("solid", solid);
  const auto is_solid = [&](std::int64_t site) { return solids != nullptr && solids[site] != 0; };
  const std::vector<std::uint8_t> reds(state[0].begin(), state[0].end());
  const std::vector<std::uint8_t> blues(state[1].begin(), state[1].end());
  std::ranges::fill(state.flat(), 0);
  std::int64_t pushes = 0;
  for (std::int64_t site = 0; site < model.sites(); ++site) {
    const auto x = static_cast<std::uint32_t>(site % model.width);
    const auto y = static_cast<std::uint32_t>(site / model.width);
    const auto word = [&](std::uint32_t purpose) {
      return model.stream.draw(x / 4, y, time, purpose)[x % 4];
    };
    // F = sum over i and r of w_r c_i colour(x + r c_i). A ray ends at its first solid site.
    Vector field;
    for (int i = 0; i < 6; ++i) {
      for (int r = 1; r <= std::ssize(model.weights); ++r) {
        const std::int64_t seen = hop(model, site, i, r);
        const int colour =
            is_solid(seen) ? model.wetting : std::popcount(reds[seen]) - std::popcount(blues[seen]);
        field.x += model.weights[r - 1] * velocity(i).x * colour;
        field.y += model.weights[r - 1] * velocity(i).y * colour;
        if (is_solid(seen)) break;
      }
    }
    Site after{reds[site], blues[site]};
    if (!is_solid(site)) after = collide(model, after, field, word(lattice_gas::for_collision));
    // The force turns a particle from c_3 to c_0, if that channel is free.
    const bool is_pushed = !is_solid(site) && ((after.red | after.blue) & 0b1001) == 0b1000 &&
                           word(lattice_gas::for_force) < model.force_threshold;
    pushes += is_pushed ? 1 : 0;
    // n_i(x + c_i, t + 1) = n_i(x, t). On a solid site, c_i becomes -c_i first.
    for (int i = 0; i < lattice_gas::channels; ++i) {
      const int out = i < 6 && (is_solid(site) || (is_pushed && i == 3)) ? (i + 3) % 6 : i;
      state[0][hop(model, site, out, 1)] |= static_cast<std::uint8_t>((after.red >> i & 1) << out);
      state[1][hop(model, site, out, 1)] |= static_cast<std::uint8_t>((after.blue >> i & 1) << out);
    }
  }
  return pushes;
}

}  // namespace reprise::reference::plain
