// One replica, spin by spin, in any coding. Its fate depends only on the slots that it and its
// ancestors held, so it can check a run far too large to repeat.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/anneal/population.hpp"

namespace reprise::reference {

class Lineage {
 public:
  // The replica that this slot holds at step 0.
  Lineage(const anneal::Settings& settings, int run, std::uint32_t slot);

  // Makes that step's sweeps, as the replica in this slot.
  void sweep(const anneal::Step& step, std::uint32_t slot);

  int level() const;
  std::vector<std::uint32_t> packed_spins() const;

 private:
  int unsatisfied_bonds(int x, int y) const;
  bool accepts(std::uint32_t threshold, int x, int y, std::uint32_t sweep,
               std::uint32_t slot) const;

  anneal::Settings settings_;
  anneal::Stream stream_;
  std::vector<std::uint8_t> spins_;
};

}  // namespace reprise::reference
