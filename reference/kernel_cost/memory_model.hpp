// What one access of a warp costs, given each lane's address. Accesses are naturally aligned.
#pragma once

#include "reference/kernel_cost/lanes.hpp"

namespace reprise::kernel_cost {

int count_sectors(const Bits& addresses, Mask lanes);

// Shared memory serves 128 bytes at a time, so 8-byte elements go by half warps and 16-byte ones
// by quarters. Calls `visit` with each such phase that has a lane.
template <class Visit>
void for_each_phase(Mask lanes, std::int64_t bytes, const Visit& visit) {
  const int width = bytes <= bank_bytes ? warp_size : banks * bank_bytes / static_cast<int>(bytes);
  for (int first = 0; first < warp_size; first += width) {
    const Mask phase = lanes & (all_lanes >> (warp_size - width) << first);
    if (phase != 0) visit(phase);
  }
}

// The most distinct words in one bank. Lanes on the same word share a broadcast.
int count_ways(const Bits& addresses, Mask phase);

}  // namespace reprise::kernel_cost
