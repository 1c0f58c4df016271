// What the kernels share. Views are done in batches. In a batch, each sample of each view has an
// image for each part, called a layer, in which a projector sums the crossings of every pixel's
// ray.
#pragma once

#include "gpu/support/kernel.cuh"
#include "gpu/xray/shot.cuh"
#include "reference/xray/bvh.hpp"

namespace reprise::gpu::xray_kernels {

// A crossing adds or takes away 16 depth + 1. So the order of the atomics does not matter, and the
// low bits count the leaks. A part's diameter is 2^24, which leaves room for eight shells that
// overlap.
using Sum = unsigned;
inline constexpr int windings = 16;
inline constexpr double depth_range = 0x1p24;
// Sums start halfway, so that none ends by borrowing from its neighbour in a 64-bit atomic.
inline constexpr int empty_byte = 0x80;
inline constexpr Sum empty_sum = 0x80808080;

struct Window {
  __device__ bool holds(int row, int col) const {
    return col >= left && col <= right && row >= bottom && row <= top;
  }

  int left;
  int right;
  int bottom;
  int top;
};

struct alignas(16) Layer {
  // What a unit of depth is as a length, on a pixel's ray.
  __device__ float stretch(int row, int col) const {
    float square = 0;
    for (int a = 0; a < 3; ++a) {
      const float part = fmaf(col, across[a], fmaf(row, up[a], first_ray[a]));
      square = fmaf(part, part, square);
    }
    return unit * square * rsqrtf(square);
  }

  Window window;  // No pixel outside it is ever touched.
  float unit;
  std::array<float, 3> first_ray{1, 0, 0};
  std::array<float, 3> across{};
  std::array<float, 3> up{};
};

struct Batch {
  constexpr int shot_count() const { return views * samples; }
  constexpr int layer_count() const { return shot_count() * parts; }
  __device__ int64_t pixel(int image, int row, int col) const {
    return (int64_t{image} * rows + row) * pitch + col;
  }
  __device__ int64_t output_index(int view, int row, int col) const {
    return (row * all_views + first_view + view) * cols + col;
  }
  __device__ Ray own_ray(int layer, int row, int col) const {
    const int shot = layer / parts;
    return shots[shot].ray(col, row).seen_from(poses[shot / samples * parts + layer % parts]);
  }

  int rows;
  int cols;
  int pitch;  // Of the images' rows. It is even.
  int samples;
  int parts;
  int lines;
  int views;
  int64_t first_view;
  int64_t all_views;
  // These three start at the batch's first view.
  const Shot* shots;
  const xray::Pose* poses;
  const Layer* layers;
  const xray::Line* spectrum;
  xray::Volume volume;
  xray::Inputs inputs;
  xray::Outputs outputs;
  // Both are empty between batches: the kernel that reads them clears them.
  Sum* sums;
  double* intensities;  // With refraction, an image for each view in place of the layers.
  float* slopes;        // For a gradient, the loss's derivative by each of the layers' chords.
};

// A thread's pixel, in blocks of 16 x 8 and warps of 8 x 4, whose rays keep together.
struct Tiled {
  static constexpr int threads = 128;

  static Grid grid(const Batch& batch, int images) {
    return {ceil_div(batch.cols, 16) * ceil_div(batch.rows, 8) * images, threads};
  }

  __device__ explicit Tiled(const Batch& batch) {
    const unsigned wide = (batch.cols + 15) / 16;
    const unsigned high = (batch.rows + 7) / 8;
    col = blockIdx.x % wide * 16 + threadIdx.x / 64 * 8 + threadIdx.x % 8;
    row = blockIdx.x / wide % high * 8 + threadIdx.x / 8 % 8;
    image = blockIdx.x / wide / high;
    is_outside = col >= batch.cols || row >= batch.rows;
  }

  int image;
  int row;
  int col;
  bool is_outside;
};

__device__ inline void add_atomically(Vec& sum, Vec term) {
  for (int a = 0; a < 3; ++a) atomicAdd(&sum[a], term[a]);
}

// A hierarchy in device memory.
struct Tree {
  const xray::Node* nodes;
  const xray::Face* faces;
};

enum class Pass { depths, gradient };

void trace(const Batch& batch, Tree tree, Pass pass, cudaStream_t stream);
// Turns the sums into projections, and for a gradient into slopes.
void detect(const Batch& batch, cudaStream_t stream);
void refract(const Batch& batch, Tree tree, const xray::Scoring& scoring, double touching,
             cudaStream_t stream);

}  // namespace reprise::gpu::xray_kernels
