// Chains with a term for each bond. The calls of tebd.hpp take three terms for each set, and these
// are built on them.
#pragma once

#include "gpu/tebd/tebd.hpp"

namespace reprise::gpu {

template <class T>
std::int64_t varying_scratch_bytes(const tebd::ChainShape& shape, SvdChoice choice);

// As update_layer, with gates of (sets, sites - 1, d^2, d^2). A chain has at least four sites.
template <class T>
void update_varying_layer(const tebd::Chain<T>& chain, const T* gates, int parity, SvdChoice choice,
                          void* scratch, cudaStream_t stream);

// As measure_chain, with such terms. It waits for the stream, and sums the energy on the host.
template <class T>
void measure_varying_chain(const tebd::Chain<T>& chain, const T* terms, tebd::Reading* readings,
                           tebd::Spin* spins, void* scratch, cudaStream_t stream);

}  // namespace reprise::gpu
