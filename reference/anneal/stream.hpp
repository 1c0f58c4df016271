// Which random numbers population annealing uses for what. They are keyed by a replica's slot in
// the new population, so the copies of one parent go their own ways.
#pragma once

#include <bit>
#include <cstdint>

#include "reference/lattice/stream.hpp"

namespace reprise::anneal {

enum class Coding {
  single_spin,     // A byte and a random word for each spin.
  multi_spin,      // 32 replicas to a word, and their random bits too.
  multi_spin_lcg,  // The paper's: 32 replicas to a word, and a short congruential sequence for
                   // them.
};

// A flip that raises the energy, at a site with this many unsatisfied bonds, has the probability
// threshold / 2^32. With two or more, it is certain.
struct Thresholds {
  std::uint32_t none = 0;
  std::uint32_t one = 0;
};

// Overton's RomuTrio32, which stretches three words of Philox into 48. It needs no wide
// multiplication, which on a GPU would hold up the logic instructions too.
struct Sequence {
  std::uint32_t x, y, z;

  constexpr std::uint32_t next() {
    const std::uint32_t word = x;
    *this = {3323815723U * z, std::rotl(y - x, 6), std::rotl(z - y, 22)};
    return word;
  }
};

// A sweep takes the sites of even x + y, the colour 0, and then the others. Sweeps are counted
// through the whole run, and slots 32 w to 32 w + 31 make up word w.
class Stream {
 public:
  static constexpr const char* name = "philox4x32-7/anneal/1";

  constexpr Stream(std::uint64_t seed, std::uint32_t run) : stream_{seed}, run_(run << 8) {}

  // A bit for each replica.
  constexpr std::uint32_t first_spins(std::uint32_t site, std::uint32_t word) const {
    return stream_.draw(site, 0, word, run_)[0];
  }

  // A replica gets one copy more if this is below the fraction of its expected number.
  constexpr std::uint32_t extra_copy(std::uint32_t step, std::uint32_t slot) const {
    return stream_.draw(0, step, slot, run_ + 1)[0];
  }

  // Single-spin: for the sites of one colour at x = 2 h or 2 h + 1, and y = 4 q to 4 q + 3, where
  // quad = q size / 2 + h. A flip happens if its word is below the threshold.
  // The paper's multi-spin: the same for a word's first replica, and `next` for each further one.
  constexpr Draw four_rows(std::uint32_t quad, int colour, std::uint32_t sweep,
                           std::uint32_t system) const {
    return stream_.draw(2 * quad + colour, sweep, system, run_ + 2);
  }
  static constexpr std::uint32_t next(std::uint32_t word) { return 1664525 * word + 1013904223; }

  // Multi-spin: each site has 32 planes, with a bit for each replica. The first plane p in which a
  // replica's bit is set decides: the flip happens if bit 31 - p of the threshold is. That plane
  // comes with probability 2^-(p + 1), so the sum is exactly threshold / 2^32.
  //
  // The first three words of four_rows start a Sequence, which gives the early planes of one row
  // after another, each row's from the last plane to the first.
  static constexpr int early_planes = 12;
  // The others are seldom needed. These are planes 4 batch to 4 batch + 3.
  constexpr Draw late_planes(std::uint32_t site, std::uint32_t sweep, std::uint32_t word,
                             int batch) const {
    return stream_.draw(site, sweep, word, run_ + batch);
  }

 private:
  lattice::Stream stream_;
  std::uint32_t run_;
};

}  // namespace reprise::anneal
