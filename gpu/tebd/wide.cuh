// Chains whose bonds are spread over the whole GPU. The columns of their two-site matrices are
// t right + c, with `right` the bond dimension on the right. T is a device type.
#pragma once

#include <algorithm>

#include "gpu/tebd/chain.cuh"
#include "gpu/tebd/tiles.cuh"

namespace reprise::gpu::tebd_kernels {

// Some bonds of a layer, counted through all sets.
struct Group {
  int parity;
  std::int64_t first;
  std::int64_t count;

  template <class T>
  __device__ Bond<T> bond(const tebd::Chain<T>& chain, std::int64_t index) const {
    return {chain, parity, static_cast<unsigned>(first + index)};
  }
};

template <class Body>
void for_each_group(const tebd::ChainShape& shape, int parity, const Body& body) {
  const std::int64_t bonds = shape.sets * shape.bonds_in_layer(parity);
  const std::int64_t most = bonds_in_group(shape);
  for (std::int64_t first = 0; first < bonds; first += most)
    body(Group{parity, first, std::min(most, bonds - first)});
}

constexpr Extent two_sites_of(const tebd::ChainShape& shape) {
  return {shape.d * shape.chi, shape.d * shape.chi};
}

// B_i B_(i+1) of each bond, as (bonds, d chi, d chi).
template <class T>
void join_sites(const tebd::Chain<T>& chain, Group group, T* joined, cudaStream_t stream);

template <class T>
std::int64_t block_scratch_bytes(const tebd::ChainShape& shape);

// It waits for the stream once for each group.
template <class T>
void update_in_blocks(const tebd::Chain<T>& chain, const T* gates, int parity, void* scratch,
                      cudaStream_t stream);

// Writes space.densities.
template <class T>
void find_wide_densities(const tebd::Chain<T>& chain, const MeasuringSpace<T>& space,
                         cudaStream_t stream);

}  // namespace reprise::gpu::tebd_kernels
