// A warp's 32 values, and what one instruction does to them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "reference/kernel_cost/program.hpp"

namespace reprise::kernel_cost {

using Mask = std::uint32_t;
using Bits = std::array<std::uint64_t, warp_size>;

inline constexpr Mask all_lanes = ~Mask{0};

constexpr bool has_lane(Mask mask, int lane) {
  return (mask >> lane & 1) != 0;
}

// The threads that exist in that warp of a block.
inline Mask lanes_of_warp(const Extent& block, std::int64_t warp) {
  const std::int64_t left = block.count() - warp * warp_size;
  return left >= warp_size ? all_lanes : (Mask{1} << left) - 1;
}

template <class Visit>
void for_each_lane(Mask mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

// The register that holds the low bytes of `bits` as that type.
std::uint64_t normalised(Type type, std::uint64_t bits);
std::uint64_t bits_of(Type type, double value);

// Whether `compute` knows the statement: a conversion, arithmetic, a comparison or an index.
constexpr bool is_computed(Op op) {
  return op <= Op::bit_cast || (op >= Op::add && op <= Op::index);
}

// In every lane. What C++ leaves undefined is as on the GPU, but a division by zero gives zero.
void compute(const Statement& statement, const Bits& a, const Bits& b, Bits& result);

}  // namespace reprise::kernel_cost
