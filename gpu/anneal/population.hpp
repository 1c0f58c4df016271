// The replicas of population annealing on the GPU, bit for bit as reference/anneal/serial.hpp.
// Hand them to anneal::run_annealing, which waits for the stream once at each temperature.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

#include "reference/anneal/population.hpp"

namespace reprise::gpu {

// The paper's designs keep the spins in global memory. Its multi-spin design is the coding
// multi_spin_lcg, which has no tuned form.
enum class AnnealDesign { tuned, paper };

std::int64_t population_scratch_bytes(const anneal::Settings& settings);

// The record and `scratch` are device memory, and `scratch` is 256-byte aligned.
std::unique_ptr<anneal::Population> make_population(const anneal::Settings& settings,
                                                    const anneal::Record& record,
                                                    AnnealDesign design, void* scratch,
                                                    cudaStream_t stream);

}  // namespace reprise::gpu
