// The benchmark's formulas as a CUDA programmer would write them, compiled ahead of time.
#pragma once

#include <cuda_runtime_api.h>

#include "reference/jit/loops.hpp"

namespace reprise::gpu {

// As reference::run_by_hand, on rows of a multiple of four elements. The scratch memory is a Map's.
void run_by_hand(jit::Example example, const jit::Data& data, void* result, void* scratch,
                 cudaStream_t stream);

}  // namespace reprise::gpu
