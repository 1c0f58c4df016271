#include <algorithm>
#include <cstdlib>
#include <utility>

#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"
#include "gpu/trg/libraries.hpp"
#include "gpu/trg/strided.hpp"

namespace reprise::gpu::trg_kernels {
namespace {

using std::int64_t;

constexpr int threads = 256;
constexpr int tile = warp_size;
constexpr int warps = threads / warp_size;

// A warp reads along axis 0. It writes along axis 0 as well, or if `turned`, along axis 1.
template <class From, class To>
__global__ void __launch_bounds__(threads)
    copy_kernel(Extents extents, Strided<const From> from, Strided<To> to, bool turned, bool add) {
  __shared__ To staged[tile][tile + 1];
  unsigned rest = blockIdx.x;
  Extents corner;
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) {
    const int step = axis < 2 ? tile : 1;
    const auto count = static_cast<unsigned>(ceil_div(extents[axis], step));
    corner[axis] = rest % count * step;
    rest /= count;
    from.data += corner[axis] * from.strides[axis];
    to.data += corner[axis] * to.strides[axis];
  }
  const auto inside = [&](int x, int y) {
    return corner[0] + x < extents[0] && corner[1] + y < extents[1];
  };

#pragma unroll
  for (int line = 0; line < tile; line += warps) {
    const int x = lane_index();
    const int y = line + warp_index();
    if (inside(x, y)) staged[y][x] = from.data[x * from.strides[0] + y * from.strides[1]];
  }
  __syncthreads();
#pragma unroll
  for (int line = 0; line < tile; line += warps) {
    const int x = turned ? line + warp_index() : lane_index();
    const int y = turned ? lane_index() : line + warp_index();
    if (!inside(x, y)) continue;
    To& target = to.data[x * to.strides[0] + y * to.strides[1]];
    target = add ? target + staged[y][x] : staged[y][x];
  }
}

template <class T>
__global__ void __launch_bounds__(threads) mirror_kernel(T* matrix, int64_t size) {
  __shared__ T staged[tile][tile + 1];
  const auto tiles = static_cast<unsigned>(ceil_div(size, tile));
  const int64_t top = blockIdx.x % tiles * tile;
  const int64_t left = blockIdx.x / tiles * tile;
  if (top < left) return;
  const auto below_diagonal = [&](int row, int column) {
    return top + row < size && left + column < top + row;
  };
  const int lane = lane_index();
  for (int line = warp_index(); line < tile; line += warps) {
    if (below_diagonal(lane, line)) staged[line][lane] = matrix[top + lane + size * (left + line)];
  }
  __syncthreads();
  for (int line = warp_index(); line < tile; line += warps) {
    if (below_diagonal(line, lane)) matrix[left + lane + size * (top + line)] = staged[lane][line];
  }
}

// One block for each sum.
template <class T>
__global__ void __launch_bounds__(threads)
    products_kernel(Extents extents, Strided<const T> a, Strided<const T> b, double* partials) {
  const auto second = static_cast<unsigned>(extents[1]);
  const auto fourth = static_cast<unsigned>(extents[3]);
  double sum = 0;
  for (unsigned inner = threadIdx.x; inner < extents[2] * extents[3]; inner += threads) {
    const auto element = [&](const Strided<const T>& array) -> double {
      return array
          .data[blockIdx.x / second * array.strides[0] + blockIdx.x % second * array.strides[1] +
                inner / fourth * array.strides[2] + inner % fourth * array.strides[3]];
    };
    sum += b.data == nullptr ? element(a) : element(a) * element(b);
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

}  // namespace

template <class From, class To>
void copy_block(const Extents& extents, Strided<const From> from, Strided<To> to, Write write,
                cudaStream_t stream) {
  const auto pace = [&](const Extents& strides) {
    return [&](int axis) { return std::pair(extents[axis] == 1, std::abs(strides[axis])); };
  };
  // First the source's fastest axis, then the others from the target's fastest on.
  std::array<int, 4> axes{0, 1, 2, 3};
  std::ranges::sort(axes, {}, pace(from.strides));
  std::ranges::sort(axes.begin() + 1, axes.end(), {}, pace(to.strides));
  const bool turned = pace(to.strides)(axes[1]) < pace(to.strides)(axes[0]);

  const auto sorted = [&](const Extents& values) {
    return Extents{values[axes[0]], values[axes[1]], values[axes[2]], values[axes[3]]};
  };
  const Extents sizes = sorted(extents);
  const int64_t blocks = ceil_div(sizes[0], tile) * ceil_div(sizes[1], tile) * sizes[2] * sizes[3];
  launch(copy_kernel<From, To>, {blocks, threads}, stream, sizes,
         Strided<const From>{from.data, sorted(from.strides)},
         Strided<To>{to.data, sorted(to.strides)}, turned, write == Write::add);
}

template <class T>
void mirror(T* matrix, int64_t size, cudaStream_t stream) {
  const int64_t tiles = ceil_div(size, tile);
  launch(mirror_kernel<T>, {tiles * tiles, threads}, stream, matrix, size);
}

template <class T>
std::vector<double> sums_of_products(const Extents& extents, Strided<const T> a, Strided<const T> b,
                                     double* partials, cudaStream_t stream) {
  const int64_t count = extents[0] * extents[1];
  launch(products_kernel<T>, {count, threads}, stream, extents, a, b, partials);
  return download(partials, count, stream);
}

#define REPRISE_INSTANTIATE_COPY(From, To) \
  template void copy_block(const Extents&, Strided<const From>, Strided<To>, Write, cudaStream_t);
REPRISE_INSTANTIATE_COPY(float, float)
REPRISE_INSTANTIATE_COPY(float, double)
REPRISE_INSTANTIATE_COPY(double, float)
REPRISE_INSTANTIATE_COPY(double, double)

#define REPRISE_INSTANTIATE(T)                                                    \
  template void mirror(T*, int64_t, cudaStream_t);                                \
  template std::vector<double> sums_of_products(const Extents&, Strided<const T>, \
                                                Strided<const T>, double*, cudaStream_t);
REPRISE_INSTANTIATE(float)
REPRISE_INSTANTIATE(double)

}  // namespace reprise::gpu::trg_kernels
