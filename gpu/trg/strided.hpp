// Passes over strided arrays of four axes. They move D^4 data, so they cost little beside a move.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <vector>

#include "gpu/trg/blocks.hpp"

namespace reprise::gpu::trg_kernels {

template <class T>
struct Strided {
  T* data = nullptr;
  Extents strides{};
};

enum class Write { replace, add };

// Coalesced on both sides, whatever the order of their axes.
template <class From, class To>
void copy_block(const Extents& extents, Strided<const From> from, Strided<To> to, Write write,
                cudaStream_t stream);

// Copies all blocks of a tensor to another layout, whose legs may be longer.
template <class From, class To, class FromLayout>
void regroup(const From* from, const FromLayout& from_layout, To* to, const MatrixLayout& to_layout,
             cudaStream_t stream) {
  for (const Charges& block : to_layout.legs.blocks()) {
    const Place source = from_layout.place(block);
    const Place target = to_layout.place(block);
    copy_block<From, To>(from_layout.legs.extents(block), {from + source.offset, source.strides},
                         {to + target.offset, target.strides}, Write::replace, stream);
  }
}

// Copies a column-major matrix's lower triangle to its upper one.
template <class T>
void mirror(T* matrix, std::int64_t size, cudaStream_t stream);

// Sums a b over the last two axes, in FP64 and in a fixed order. A null `b` counts as ones. The
// sums pass through `partials`, so it waits for the stream.
template <class T>
std::vector<double> sums_of_products(const Extents& extents, Strided<const T> a, Strided<const T> b,
                                     double* partials, cudaStream_t stream);

}  // namespace reprise::gpu::trg_kernels
