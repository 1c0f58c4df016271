#pragma once

#include "gpu/tebd/common.cuh"

namespace reprise::gpu::tebd_kernels {

template <class T>
tebd::Chain<OnDevice<T>> on_device(const tebd::Chain<T>& chain) {
  return {chain.shape, reinterpret_cast<OnDevice<T>*>(chain.tensors), chain.schmidt, chain.dims,
          chain.losses};
}

// The bond of this block. Its two-site matrices have rows a d + s and columns c d + t, so that
// their padding lies at the far edges.
template <class T>
struct Bond {
  __device__ Bond(const tebd::Chain<T>& chain, int parity)
      : set(blockIdx.x / chain.shape.bonds_in_layer(parity)),
        site(parity + 2 * (blockIdx.x % chain.shape.bonds_in_layer(parity))),
        d(chain.shape.d),
        chi(chain.shape.chi),
        side(d * chi),
        rows(d * chain.dim(set, site)),
        columns(d * chain.dim(set, site + 2)),
        first(chain.tensor(set, site)),
        second(chain.tensor(set, site + 1)) {}

  // out = B_i B_(i+1). Ends with a barrier.
  __device__ void join(int inner, T* out) const {
    const int right = columns / d;
    product(
        rows, columns, inner, [&](int row, int b) { return first[row * chi + b]; },
        [&](int b, int tc) { return second[b * side + tc / right * chi + tc % right]; },
        [&](int row, int tc, T sum) { out[row * side + tc % right * d + tc / right] = sum; });
  }

  std::int64_t set;
  int site;
  int d;
  int chi;
  int side;
  int rows;
  int columns;
  T* first;
  T* second;
};

// What measuring needs. Updating uses the same memory.
template <class T>
struct MeasuringSpace {
  MeasuringSpace(const tebd::ChainShape& shape, Arena& arena)
      : environments(arena.take<T>(2 * shape.sets * (shape.sites + 1) * shape.chi * shape.chi)),
        temporaries(arena.take<T>(3 * shape.sets * shape.bonds_in_layer(0) * shape.d *
                                  shape.tensor_size())),
        densities(arena.take<T>(shape.sets * shape.sites * shape.term_size())) {}

  T* environments;  // (sets, sites + 1, left or right, chi, chi)
  T* temporaries;   // Three two-site matrices for each block.
  T* densities;     // (sets, sites, d^2, d^2), of each site with the next.
};

}  // namespace reprise::gpu::tebd_kernels
