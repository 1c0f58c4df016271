// A Crank-Nicolson sweep in registers, with many threads to a line.
//
// With u = p' + p, the sweep is (1 + 2r) u[j] - r (u[j-1] + u[j+1]) = 2 p[j]. On an endless line,
//
//   u[j] = gain * sum over k of root^|j - k| p[k],   r root^2 - (1 + 2r) root + r = 0,  |root| < 1
//
// which is one recurrence to the right and one to the left. A thread holds a chunk of a line, and
// needs of every other chunk only the one number that spills out of it. An image charge on each
// wall makes p' vanish there.
#pragma once

#include <algorithm>

#include "gpu/gpe/scheme.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::gpe_kernels {

// A block takes a tile: as many lines as a chunk has points, and up to 256 points of each. A chunk
// is as large as a cache line, so a tile is made of whole ones whichever way its lines run.
template <class T>
inline constexpr int chunk_points = 128 / sizeof(T);
inline constexpr int most_tile_points = 256;

template <class T>
using Chunk = std::array<T, chunk_points<T>>;

// What a chunk adds to the sums at the points just outside it.
template <class T>
struct Spill {
  T leftward;
  T rightward;
};

// A thread's chunk.
struct Place {
  int64_t line;
  int chunk;
  int tile_start;  // The block's first chunk.
  int points;      // Fewer at the end of a line, and none outside the grid.
};

// The lines along one axis.
template <class T>
struct Lines {
  static constexpr int length = chunk_points<T>;

  Lines(const Mesh& mesh, int axis, std::complex<double> r)
      : points(mesh.sides[axis].points),
        count(mesh.points() / points),
        stride(mesh.stride(axis)),
        last_chunk((points - 1) / length) {
    const int64_t even_share = ceil_div(points, ceil_div(points, most_tile_points));
    tile_chunks = static_cast<int>(ceil_div(even_share, warp_size) * warp_size / length);
    tiles = last_chunk / tile_chunks + 1;

    const std::complex<double> z = 2.0 * r / (1.0 + 2.0 * r + std::sqrt(1.0 + 4.0 * r));
    const std::complex<double> g = 2.0 * (1.0 - z) / (1.0 + z);
    const auto power = [&](int n) {
      return std::complex<double>(
          std::pow(std::complex<long double>(z), static_cast<long double>(n)));
    };
    const std::complex<double> wall_to_wall = power(points - 1);
    const std::complex<double> image = -1.0 / (z * (1.0 - wall_to_wall * wall_to_wall));
    root = coefficient<T>(z);
    gain = coefficient<T>(g);
    wall_share = coefficient<T>(-1.0 / g);
    across_chunk = coefficient<T>(power(length));
    across_last_chunk = coefficient<T>(power(points - last_chunk * length));
    near_image = coefficient<T>(image);
    far_image = coefficient<T>(-wall_to_wall * image);

    // Whatever lies further off adds under 2^-58 of the line's largest value.
    const double needed = std::ceil(60 / std::abs(std::log2(std::abs(z))) / length);
    reach = static_cast<int>(std::clamp<double>(needed, 1, last_chunk + 1));
  }

  int threads() const { return tile_chunks * length; }
  int64_t blocks() const { return ceil_div(count, length) * tiles; }
  int64_t stored_spills() const { return tiles > 1 ? count * (last_chunk + 1) : 0; }

  // Neighbouring blocks take neighbouring memory.
  __device__ Place place() const {
    const unsigned block = blockIdx.x;
    const unsigned groups = gridDim.x / tiles;
    const unsigned group = stride == 1 ? block / tiles : block % groups;
    const int tile_start =
        static_cast<int>(stride == 1 ? block % tiles : block / groups) * tile_chunks;
    const int64_t line = int64_t{group} * length + threadIdx.x % length;
    const int chunk = tile_start + static_cast<int>(threadIdx.x / length);
    return {line, chunk, tile_start,
            line < count ? std::clamp(points - chunk * length, 0, +length) : 0};
  }

  __device__ bool is_near_wall(int chunk) const {
    return chunk <= reach || chunk >= last_chunk - reach;
  }

  // Whether another tile needs its spill.
  __device__ bool is_border(const Place& place) const {
    const int within = place.chunk - place.tile_start;
    return within < reach || within >= tile_chunks - reach || is_near_wall(place.chunk);
  }

  // What spills over a wall is less the value that p' = 0 asks for there.
  __device__ Spill<T> spill_of(const Chunk<T>& p, const Place& place) const {
    T left{};
    T right{};
    T last{};
#pragma unroll
    for (int i = 0; i < length; ++i) {
      left = multiply_add(root, left, p[length - 1 - i]);
      if (i >= place.points) continue;
      right = multiply_add(root, right, p[i]);
      last = p[i];
    }
    if (place.chunk == 0) left = multiply_add(wall_share, p[0], left);
    if (place.chunk == last_chunk) right = multiply_add(wall_share, last, right);
    return {root * left, root * right};
  }

  // Lines longer than a tile need a pass of this before `solve`, which overwrites them.
  __device__ void store_spill(const Chunk<T>& p, const Place& place) const {
    if (place.points > 0) spills[place.chunk * count + place.line] = spill_of(p, place);
  }

  // The whole block calls it, with zeros past the end of a line.
  __device__ void solve(Chunk<T>& p, const Place& place) const {
    const auto [from_left, from_right] = exchange_spills(spill_of(p, place), place);
    Chunk<T> rightward;
    rightward[0] = p[0] + from_left;
#pragma unroll
    for (int i = 1; i < length; ++i) rightward[i] = multiply_add(root, rightward[i - 1], p[i]);

    T leftward = from_right;
#pragma unroll
    for (int i = length - 1; i >= 0; --i) {
      if (i >= place.points) continue;
      const T old = p[i];
      const int j = place.chunk * length + i;
      p[i] = j == 0 || j == points - 1 ? T{} : multiply_add(gain, rightward[i] + leftward, -old);
      leftward = root * (leftward + old);
    }
  }

  // What the rest of the line and the images add at the chunk's first and last points.
  __device__ std::array<T, 2> exchange_spills(Spill<T> own, const Place& place) const {
    __shared__ Spill<T> in_tile[most_tile_points];
    in_tile[threadIdx.x] = own;
    __syncthreads();
    if (place.points == 0) return {};

    const auto spill = [&](int chunk) {
      const int within = chunk - place.tile_start;
      if (within < 0 || within >= tile_chunks) return spills[chunk * count + place.line];
      return in_tile[within * length + threadIdx.x % length];
    };
    const auto across = [&](int chunk) {
      return chunk == last_chunk ? across_last_chunk : across_chunk;
    };
    const auto rightward = [&](int first, int end, T image) {
      T sum = first <= 0 ? image : T{};
      for (int c = max(first, 0); c < end; ++c)
        sum = multiply_add(across(c), sum, spill(c).rightward);
      return sum;
    };
    const auto leftward = [&](int first, int end, T image) {
      T sum = first >= last_chunk ? image : T{};
      for (int c = min(first, last_chunk); c > end; --c)
        sum = multiply_add(across(c), sum, spill(c).leftward);
      return sum;
    };

    T left_image{};
    T right_image{};
    if (is_near_wall(place.chunk)) {
      const T left_excess = leftward(reach, -1, {});
      const T right_excess = rightward(last_chunk - reach, last_chunk + 1, {});
      left_image = near_image * left_excess + far_image * right_excess;
      right_image = near_image * right_excess + far_image * left_excess;
    }
    return {rightward(place.chunk - reach, place.chunk, left_image),
            leftward(place.chunk + reach, place.chunk, right_image)};
  }

  int points;
  int64_t count;
  int64_t stride;
  int last_chunk;
  int tile_chunks = 0;
  int tiles = 0;  // Along one line.
  int reach = 0;  // In chunks.
  T root{};
  T gain{};
  T wall_share{};
  T across_chunk{};
  T across_last_chunk{};
  T near_image{};
  T far_image{};
  Spill<T>* spills = nullptr;
};

}  // namespace reprise::gpu::gpe_kernels
