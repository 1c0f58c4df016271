// TEBD and the PEPS simple update, on states that stay on the device. T is double or
// std::complex<double>. Pointers are device pointers, and `scratch` is 256-byte aligned. Nothing
// allocates, and with the tuned SVD nothing synchronises, except in the update of a chain that is
// wide or has Method::blocks. That waits for the stream, and allocates for any call of cuSOLVER.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <optional>

#include "gpu/svd/paper.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::gpu {

// Which SVD does the work: one of the paper's designs or, if empty, the tuned one.
using SvdChoice = std::optional<SvdDesign>;

// Whether a bond is spread over the GPU, and not left to one block of threads.
constexpr bool is_wide(const tebd::ChainShape& shape) {
  return shape.d * shape.chi > 256;
}

template <class T>
std::int64_t chain_scratch_bytes(const tebd::ChainShape& shape, SvdChoice choice);

// Applies the gates to every bond that starts at a site of this parity, in all sets, as one
// batched SVD.
template <class T>
void update_layer(const tebd::Chain<T>& chain, const T* gates, int parity, SvdChoice choice,
                  void* scratch, cudaStream_t stream);

// By contracting the whole chain. Writes (sets) readings and (sets, sites) spins.
template <class T>
void measure_chain(const tebd::Chain<T>& chain, const T* terms, tebd::Reading* readings,
                   tebd::Spin* spins, void* scratch, cudaStream_t stream);

std::int64_t square_scratch_bytes(const tebd::SquareShape& shape, SvdChoice choice);

// One of the four layers, as two batched SVDs: of the sites' tensors, and of the bonds'.
void update_layer(const tebd::Square& square, const double* gates, int layer, SvdChoice choice,
                  void* scratch, cudaStream_t stream);

// By boundary MPS of that bond dimension. Writes (sets) readings. It takes memory from the stream's
// pool, and waits for the stream.
void measure_square(const tebd::Square& square, const double* terms, int boundary_chi,
                    tebd::Reading* readings, cudaStream_t stream);

}  // namespace reprise::gpu
