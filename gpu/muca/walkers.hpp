// The walkers of multicanonical sampling on the GPU, bit for bit as reference/muca/serial.hpp. Hand
// them to muca::run_sampling, which waits for the stream once in each iteration.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

#include "gpu/muca/limits.hpp"
#include "reference/muca/sampling.hpp"

namespace reprise::gpu {

// The tuned design needs a side of at most 64, and room in shared memory for a warp's lattices and
// the thresholds. Otherwise the paper's stands in.
enum class MucaDesign { tuned, paper };

// Throws TooLargeForGpu if it would stand in on this GPU for want of shared memory.
void require_tuned_walkers(const muca::Settings& settings);

std::int64_t walkers_scratch_bytes(const muca::Settings& settings, MucaDesign design);

// `spins` is (walkers, words) of packed lattices. It and `scratch` are device memory, and 256-byte
// aligned.
std::unique_ptr<muca::Walkers> make_walkers(const muca::Settings& settings, std::uint32_t* spins,
                                            MucaDesign design, void* scratch, cudaStream_t stream);

}  // namespace reprise::gpu
