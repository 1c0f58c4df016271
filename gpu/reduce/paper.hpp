// The designs of Navarro et al., "GPU Tensor Cores for Fast Arithmetic Reductions" (2021), at the
// paper's precision. They are here to be measured; use sum.hpp for results.
//
// Pointers are device pointers. Any count and alignment work. Nothing allocates or synchronises.
// An FP16 partial sum past 65504 makes the result infinite or NaN. A design outside the ranges in
// design.hpp throws std::invalid_argument.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <span>

#include "reference/reduce/design.hpp"
#include "reference/support/half.hpp"

namespace reprise::gpu {

// The baseline: one value a thread, a shuffle tree in FP16, and one atomic add a block.
void warp_shuffle_sum(std::span<const Float16> values, float* result, const reduce::Design& design,
                      cudaStream_t stream);

// Each warp adds R tiles on tensor cores, and each block makes one atomic add.
void single_pass_sum(std::span<const Float16> values, float* result, const reduce::Design& design,
                     cudaStream_t stream);

// A fraction f of each block's warps shuffle 32 values each, and the others take one tile each.
void split_sum(std::span<const Float16> values, float* result, const reduce::Design& design,
               cudaStream_t stream);

// The paper keeps partial sums in FP16, and overflows once the sum passes 65504. In FP32 they
// cannot be tensor-core operands, so the later launches use shuffles.
enum class Partials { fp16, fp32 };

std::int64_t recurrence_scratch_bytes(std::int64_t count, const reduce::Design& design);

// Each warp writes the sum of R tiles, and the kernel is launched again on those sums until one
// is left. `scratch` is 32-byte aligned.
void recurrence_sum(std::span<const Float16> values, float* result, const reduce::Design& design,
                    Partials partials, void* scratch, cudaStream_t stream);

}  // namespace reprise::gpu
