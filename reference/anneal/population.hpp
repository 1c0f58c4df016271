// What population annealing asks of the code that holds the replicas.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

#include "reference/anneal/stream.hpp"
#include "reference/lattice/lattice.hpp"

namespace reprise::anneal {

struct Settings {
  int size = 64;  // Even, and at least 4.
  std::int64_t replicas = 20000;
  std::int64_t sweeps = 100;  // At each temperature.
  double beta = 1;            // The last.
  double dbeta = 0.005;
  // If set, steps after the first keep the overlap of energy histograms from this to 0.02 more.
  std::optional<double> overlap;
  int runs = 1;
  Coding coding = Coding::multi_spin;
  std::uint64_t seed = 0;

  lattice::Lattice lattice() const { return lattice::Lattice::square(size); }
  // Slots for a population, in whole words. It fluctuates by under sqrt(replicas) / 2.
  std::int64_t capacity() const;
  // Step 0 is beta = 0. With a fixed dbeta, exactly this many follow it.
  std::int64_t max_steps() const;
};

inline constexpr std::int32_t vacant = -1;

// Every replica at every step. Rows and slots that are not used are `vacant`.
struct Record {
  std::int32_t* levels = nullptr;   // (runs, max_steps + 1, capacity), after the step's sweeps.
  std::int32_t* parents = nullptr;  // The same: the slot one step before, or at step 0 its own.
  std::uint32_t* spins = nullptr;   // (capacity, words): the last run's end, packed; 0 if vacant.
};

struct Step {
  int run = 0;
  std::int64_t index = 0;
  Thresholds thresholds;
  // For each level, a replica's expected number of copies times 2^32. Empty at step 0.
  std::vector<std::uint64_t> copies;
  double ln_q = 0;  // Of the ratio of the partition functions.

  std::int64_t row(const Settings& settings) const {
    return run * (settings.max_steps() + 1) + index;
  }
};

// How many replicas there are at each level, and at each |M| / 2.
struct Census {
  std::vector<std::uint32_t> levels;
  std::vector<std::uint32_t> magnetisations;
};

class Population {
 public:
  virtual ~Population() = default;

  // Makes the whole record vacant.
  virtual void clear() = 0;
  // Step 0 draws random replicas. The others resample and sweep.
  virtual Census take(const Step& step) = 0;
  // Writes the record's spins.
  virtual void finish() = 0;
  // Goes on from the first `count` of the record's spins, as after a checkpoint.
  virtual void restore(std::int64_t /*count*/) {
    throw std::logic_error("this population cannot be restored");
  }
};

}  // namespace reprise::anneal
