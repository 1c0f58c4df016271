// The tuned sum. Pointers are device pointers, and need only their type's own alignment.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "reference/support/half.hpp"

namespace reprise::gpu {

inline constexpr std::int64_t sum_scratch_bytes = 32768;

// Call once on new scratch memory (8-byte aligned). Each sum leaves it ready for the next.
void prepare_sum_scratch(void* scratch, cudaStream_t stream);

// Queues one launch that writes the sum of `count` values to *result. It allocates nothing and
// does not synchronise. The same values at the same address modulo 16 give the same bits on the
// same GPU model.
//
// 16-bit values are added 64 at a time in FP32 on tensor cores, and those sums in FP64: the error
// is under 1e-5 sum|x|, and BF16 values can overflow within a group of 64. FP32 and FP64 values
// are added in FP64 throughout.
void sum(const Float16* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream);
void sum(const BFloat16* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream);
void sum(const float* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream);
void sum(const double* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream);

}  // namespace reprise::gpu
