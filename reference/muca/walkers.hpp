// What multicanonical sampling asks of the code that holds the walkers.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/lattice/lattice.hpp"
#include "reference/support/philox.hpp"

namespace reprise::muca {

// The stream of Gross et al.'s programs, whose seed is the low half of ours.
struct Stream {
  static constexpr const char* name = "philox4x32-7/muca/1";

  std::uint64_t seed = 1000;
  std::uint32_t seed_offset = 0;
  std::uint32_t iteration = 0;

  constexpr Philox generator_of(std::uint32_t walker) const {
    return {walker, 0xdecafbad ^ static_cast<std::uint32_t>(seed >> 32)};
  }

  // Word i % 4 of draw i / 4 is site i's: the spin is down if its top bit is set.
  constexpr Draw first_spins(std::uint32_t walker, std::uint32_t draw) const {
    return generator_of(walker)({draw + 1, low_seed(), 0xBADCAB1E, 0xBADC0DED});
  }

  // A draw serves four updates. Draws count from 1, and measuring starts with a new one.
  constexpr Draw acceptances(const Philox& generator, std::uint64_t draw) const {
    return generator({static_cast<std::uint32_t>(draw), low_seed(), iteration,
                      0xBADC0DED ^ static_cast<std::uint32_t>(draw >> 32)});
  }

  // All walkers visit the same sites.
  constexpr Draw sites(std::uint64_t draw) const {
    return acceptances(generator_of(0xC001CAFE), draw);
  }
  static constexpr int site_of(std::uint32_t word, int sites) {
    return static_cast<int>(static_cast<float>(word >> 8 | 1) * 0x1p-24F *
                            static_cast<float>(sites));
  }

 private:
  constexpr std::uint32_t low_seed() const {
    return static_cast<std::uint32_t>(seed) + seed_offset;
  }
};

// A flip at a site with u unsatisfied bonds, 0 to 4, takes level k to k + 2 - u.
inline constexpr int flip_kinds = 5;
inline constexpr int max_groups = 32;

// Every walker makes some updates, and then some more that are counted.
struct Walk {
  Stream stream;
  std::int64_t thermalising = 0;
  std::int64_t measured = 0;
  std::vector<std::uint32_t>
      thresholds;  // (flip_kinds, levels): the largest random word that accepts.
  int groups = 1;  // Each gets a histogram of its own.
};

// Group g has the walkers from first_of_group(g) up to the next group's first.
constexpr std::int64_t first_of_group(std::int64_t group, std::int64_t groups,
                                      std::int64_t walkers) {
  return group * walkers / groups;
}

class Walkers {
 public:
  virtual ~Walkers() = default;

  virtual void randomise(const Stream& stream) = 0;
  // Returns (groups, levels) counts.
  virtual std::vector<std::int64_t> take(const Walk& walk) = 0;
  // Goes on from the packed lattices, as after a checkpoint. Needed if it keeps a copy of its own.
  virtual void restore() {}
};

}  // namespace reprise::muca
