// The labels at 1, 2, 4 or 8 bits each, in an order that keeps neighbours together: a word holds
// up to 4 x 4 x 2 voxels. Mirrors are unfolded, and a halo holds what lies beyond each face.
//
// From the lowest, an index has the bits x0 y0 z0 x1 y1 z1 x2 y2 z2, and then the rest of x, of y
// and of z. In 2D there is no z.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <vector>

#include "reference/heat/model.hpp"

namespace reprise::gpu::heat_kernels {

struct Bricks {
  static constexpr int halo = 32;
  static constexpr int tile = 8;
  static constexpr int log_word_bits = 5;

  Bricks(const heat::Box& box, int labels);

  __host__ __device__ std::int64_t tile_count() const {
    return std::int64_t{tiles[0]} * tiles[1] * tiles[2];
  }
  __host__ __device__ int words_per_tile() const {
    return 1 << (3 * dimensions + log_bits - log_word_bits);
  }
  std::int64_t word_count() const;

  // A coordinate's share of an index. It counts from the start of the halo.
  template <class Index>
  __host__ __device__ Index spread(int axis, int coordinate) const {
    const int low = (coordinate & 1) | (coordinate & 2) << (dimensions - 1) |
                    (coordinate & 4) << (2 * dimensions - 2);
    return static_cast<Index>(low << axis) | static_cast<Index>(coordinate >> 3) << shifts[axis];
  }

  // The inverse, from an index in which the other axes' high bits are zero.
  __device__ int gather(int axis, std::uint32_t index) const {
    const std::uint32_t low = index >> axis;
    return (low & 1) | (low >> (dimensions - 1) & 2) | (low >> (2 * dimensions - 2) & 4) |
           index >> shifts[axis] << 3;
  }

  template <class Index>
  __device__ Index word_of(Index index) const {
    return index >> (log_word_bits - log_bits);
  }
  // A funnel shift takes its count modulo 32, which leaves the place within the word.
  __device__ int label_in(std::uint32_t word, std::uint32_t index) const {
    return __funnelshift_r(word, 0, index << log_bits) & label_mask;
  }

  int dimensions;
  int log_bits;
  std::uint32_t label_mask;
  std::array<int, 3> tiles{1, 1, 1};
  std::array<int, 3> shifts{};  // Where each axis's high bits start.
  std::uint32_t* words = nullptr;
};

// For each coordinate of the tiles, axis after axis: the voxel's that it copies, or -1 outside.
std::vector<int> brick_sources(const heat::Box& box, const Bricks& bricks);

void pack(const heat::Box& box, const Bricks& bricks, const int* sources,
          const std::uint8_t* volume, int outside, cudaStream_t stream);

}  // namespace reprise::gpu::heat_kernels
