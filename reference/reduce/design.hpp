// The settings of the paper's kernels, and its cost model.
#pragma once

#include <cmath>

namespace reprise::reduce {

inline constexpr int tile_side = 16;
inline constexpr int tile_size = tile_side * tile_side;
inline constexpr int max_chain = 256;

struct Design {
  int block = 128;                // B: threads in a block, a multiple of 32 up to 1024
  int chain = 1;                  // R: tiles that one warp adds up, 1 to max_chain
  double shuffle_fraction = 0.0;  // f: share of a block's warps that use no tensor core

  int warps() const { return block / 32; }
  int shuffle_warps() const { return static_cast<int>(std::ceil(shuffle_fraction * warps())); }
};

// The authors' choices for the V100.
inline constexpr Design warp_shuffle_design{.block = 1024};
inline constexpr Design recurrence_design{.block = 32, .chain = 5};
inline constexpr Design single_pass_design{.block = 128, .chain = 4};
inline constexpr Design split_design{.block = 512, .shuffle_fraction = 0.5};

// The model counts parallel steps: 4 log2(n) for a tree, 5 log_{m^2}(n) with m x m tiles.
inline double model_speedup(int m) {
  return 4.0 / 5.0 * std::log2(m * m);
}

}  // namespace reprise::reduce
