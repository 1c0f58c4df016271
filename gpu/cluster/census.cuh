// What is added up for one chain while its bonds are opened.
#pragma once

#include "gpu/support/warp.cuh"
#include "reference/cluster/model.hpp"

namespace reprise::gpu::cluster_kernels {

template <class Count>
struct CensusIn {
  unsigned long long alignment;
  std::array<Count, cluster::max_states> states;
};

// A warp makes a Tally of the census, and clears it.
template <class Count>
__device__ void take_tally(const cluster::Ensemble& ensemble, CensusIn<Count>& census,
                           cluster::Tally& tally) {
  std::int64_t x = 0;
  std::int64_t y = 0;
  for (int s = lane_index(); s < ensemble.model.q; s += warp_size) {
    const auto count = static_cast<std::int64_t>(census.states[s]);
    census.states[s] = 0;
    if (ensemble.model.kind == cluster::Kind::potts) {
      x += count * count;
    } else {
      x += count * ensemble.directions[2 * s];
      y += count * ensemble.directions[2 * s + 1];
    }
  }
  x = warp_sum(x);
  y = warp_sum(y);
  if (lane_index() != 0) return;
  tally = {static_cast<std::int64_t>(census.alignment), x, y};
  census.alignment = 0;
}

}  // namespace reprise::gpu::cluster_kernels
