// The three-input logic instruction, spelled out: left to itself, the compiler regroups a long
// chain of them into half as many again.
#pragma once

#include <cstdint>

namespace reprise::gpu::anneal_kernels {

// Any function of three bits, given as its value on these three columns.
inline constexpr int bit_a = 0xf0;
inline constexpr int bit_b = 0xcc;
inline constexpr int bit_c = 0xaa;

template <int Table>
__device__ std::uint32_t bitwise(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  std::uint32_t result = 0;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table & 0xff));
  return result;
}

}  // namespace reprise::gpu::anneal_kernels
