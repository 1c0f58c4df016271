// Operations that are one instruction on the GPU, though the compiler would not choose it unasked.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define REPRISE_ANYWHERE __host__ __device__ __forceinline__
#else
#define REPRISE_ANYWHERE inline
#endif
#ifdef __CUDA_ARCH__
#define REPRISE_UNROLL _Pragma("unroll")
#else
#define REPRISE_UNROLL
#endif

namespace reprise::gpu::random {

// y mod p, for y below 2p.
template <class Word>
REPRISE_ANYWHERE Word subtract_if_above(Word y, Word p) {
#ifdef __CUDA_ARCH__
  return min(y, y - p);  // Unsigned, y - p wraps round unless y >= p.
#else
  return y < p ? y : y - p;
#endif
}

// Appends the top `count` bits of `from` to `word`.
REPRISE_ANYWHERE std::uint32_t shift_in(std::uint32_t word, std::uint32_t from, int count) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(from, word, count);
#else
  return word << count | from >> (32 - count);
#endif
}

}  // namespace reprise::gpu::random
