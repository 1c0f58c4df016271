#pragma once

namespace reprise::gpu {

// Past this range a tile's halo outgrows the shared memory of some cards, and `plain` is used.
inline constexpr int max_tiled_gas_range = 32;

}  // namespace reprise::gpu
