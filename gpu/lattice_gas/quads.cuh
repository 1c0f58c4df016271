// Arithmetic on quads. A quad is four neighbouring sites of a row in one word, a byte for each, and
// bit i of a byte is channel i. A word of flags has a 0 or 1 in each byte.
#pragma once

#include <cstdint>

#include "gpu/support/warp.cuh"

namespace reprise::gpu::lattice_gas_kernels {

// A byte times this is that byte at all four sites.
inline constexpr std::uint32_t each_byte = 0x01010101;
inline constexpr std::uint32_t first_site = 0x000000ff;
inline constexpr std::uint32_t last_site = 0xff000000;

// North is towards the next row.
inline constexpr std::uint32_t east = 1 << 0;
inline constexpr std::uint32_t north_east = 1 << 1;
inline constexpr std::uint32_t north_west = 1 << 2;
inline constexpr std::uint32_t west = 1 << 3;
inline constexpr std::uint32_t south_west = 1 << 4;
inline constexpr std::uint32_t south_east = 1 << 5;
inline constexpr std::uint32_t all_channels = 0x7f;

// A stored colour is reds - blues + colour_bias, so that it borrows nothing from the next byte.
inline constexpr int colour_bias = 7;
inline constexpr std::uint32_t solid_bit = 0x80;

__device__ inline std::uint32_t select(std::uint32_t mask, std::uint32_t where_set,
                                       std::uint32_t where_clear) {
  return (where_set & mask) | (where_clear & ~mask);
}

// All eight bits of each site whose flag is set.
__device__ inline std::uint32_t byte_masks(std::uint32_t flags) {
  return flags * 0xff;
}

// One instruction: the selector takes byte k, and three bytes of the zero.
__device__ inline std::uint32_t site_in(std::uint32_t quad, int k) {
  return __byte_perm(quad, 0, 0x4440 + k);
}

// Flags for the sites that hold a particle: any channel carries into the spare eighth bit.
__device__ inline std::uint32_t occupied_flags(std::uint32_t quad) {
  return (quad + all_channels * each_byte) >> 7 & each_byte;
}

// The set bits of each half byte, summed first in pairs.
__device__ inline std::uint32_t count_by_nibble(std::uint32_t bits) {
  const std::uint32_t by_pair = bits - (bits >> 1 & 0x55 * each_byte);
  return (by_pair & 0x33 * each_byte) + (by_pair >> 2 & 0x33 * each_byte);
}

// reds + (7 - blues): the channels with a red particle, and those without a blue one.
__device__ inline std::uint32_t biased_colours(std::uint32_t red, std::uint32_t blue) {
  const std::uint32_t nibbles =
      count_by_nibble(red) + count_by_nibble(blue ^ all_channels * each_byte);
  return (nibbles + (nibbles >> 4)) & 0x0f * each_byte;
}

// At the flagged sites, a particle that moves west turns east, where there must be room.
__device__ inline std::uint32_t turned_east(std::uint32_t quad, std::uint32_t flags) {
  const std::uint32_t turning = quad >> 3 & flags;
  return quad ^ turning * (east | west);
}

// Each site's left neighbour, or its right. The fourth comes from the next lane's quad.
__device__ inline std::uint32_t left_neighbours(std::uint32_t quad) {
  return __funnelshift_l(__shfl_up_sync(all_lanes, quad, 1), quad, 8);
}
__device__ inline std::uint32_t right_neighbours(std::uint32_t quad) {
  return __funnelshift_r(quad, __shfl_down_sync(all_lanes, quad, 1), 8);
}

}  // namespace reprise::gpu::lattice_gas_kernels
