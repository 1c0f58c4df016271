#pragma once

#include <algorithm>

#include "gpu/tebd/common.cuh"

namespace reprise::gpu::tebd_kernels {

template <class T>
tebd::Chain<OnDevice<T>> on_device(const tebd::Chain<T>& chain) {
  return {chain.shape, reinterpret_cast<OnDevice<T>*>(chain.tensors), chain.schmidt, chain.dims,
          chain.losses};
}

// How many bonds of a layer are worked on at once, where the memory for all would be too much.
inline std::int64_t bonds_in_group(const tebd::ChainShape& shape) {
  constexpr std::int64_t most_elements = 1 << 25;
  return std::clamp<std::int64_t>(most_elements / (shape.d * shape.tensor_size()), 1,
                                  shape.sets * shape.bonds_in_layer(0));
}

// A bond of a layer: unless another is named, that of this block. Its two-site matrices have rows a
// d + s and columns c d + t, so that their padding lies at the far edges.
template <class T>
struct Bond {
  __device__ Bond(const tebd::Chain<T>& chain, int parity, unsigned index = blockIdx.x)
      : set(index / chain.shape.bonds_in_layer(parity)),
        site(parity + 2 * (index % chain.shape.bonds_in_layer(parity))),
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
        temporaries(arena.take<T>(temporary_tensors(shape) * shape.tensor_size())),
        densities(arena.take<T>(shape.sets * shape.sites * shape.term_size())) {}

  static std::int64_t temporary_tensors(const tebd::ChainShape& shape) {
    if (!is_wide(shape)) return 3 * shape.sets * shape.bonds_in_layer(0) * shape.d;
    return std::max(3 * bonds_in_group(shape) * shape.d, 2 * shape.sets);
  }

  T* environments;  // (sets, sites + 1, left or right, chi, chi)
  T* temporaries;   // Three two-site matrices for each bond at work.
  T* densities;     // (sets, sites, d^2, d^2), of each site with the next.
};

// Element (bra, ket) of everything to the left of a cut, or to its right.
template <class T>
__device__ T* environment(const tebd::Chain<T>& chain, const MeasuringSpace<T>& space,
                          std::int64_t set, int cut, bool right) {
  return space.environments +
         (2 * chain.cut(set, cut) + (right ? 1 : 0)) * chain.shape.chi * chain.shape.chi;
}

}  // namespace reprise::gpu::tebd_kernels
