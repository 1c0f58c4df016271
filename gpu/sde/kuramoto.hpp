// As reference/sde/kuramoto.hpp, for float or double arrays on the device. Both only queue work.
#pragma once

#include <cuda_runtime_api.h>

#include "reference/sde/model.hpp"

namespace reprise::gpu {

std::int64_t kuramoto_scratch_bytes(const sde::Kuramoto& model);

template <class Real>
void advance_kuramoto(const sde::Kuramoto& model, const sde::Oscillators<Real>& arrays,
                      std::int64_t first, std::int64_t count, void* scratch, cudaStream_t stream);

// There are at most 4096 bins.
template <class Real>
void count_phases(const sde::Kuramoto& model, const Real* phases, int bins, std::int64_t stride,
                  std::int64_t* counts, cudaStream_t stream);

}  // namespace reprise::gpu
