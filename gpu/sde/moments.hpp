#pragma once

#include <cuda_runtime_api.h>

#include "reference/sde/model.hpp"

namespace reprise::gpu {

std::int64_t moments_scratch_bytes(const sde::Ensemble& ensemble, int variables);

// Writes one frame of sde::Outputs::moments, from a state like its `last`.
void take_moments(const sde::Ensemble& ensemble, int variables, std::int64_t frame,
                  const double* state, double* moments, void* scratch, cudaStream_t stream);

}  // namespace reprise::gpu
