// MT19937's fill, with one block for each section of the array.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "reference/rng/generators.hpp"

namespace reprise::gpu::random {

std::int64_t twister_scratch_bytes(std::int64_t count);
// Leaves each section's first window in the scratch memory.
void prepare_twister(const rng::State& state, std::int64_t count, void* scratch,
                     cudaStream_t stream);

template <class T>
void fill_from_twister(const void* scratch, T* values, std::int64_t count, cudaStream_t stream);

}  // namespace reprise::gpu::random
