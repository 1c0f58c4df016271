// How the rasteriser shares out faces, whether it draws them by rows or by columns.
#pragma once

#include "gpu/support/warp.cuh"
#include "gpu/xray/camera.cuh"

namespace reprise::gpu::xray_kernels {

inline constexpr int face_threads = 128;
inline constexpr int band_lines = 32;
inline constexpr double small_box_pixels = 256;

struct LoadedFace {
  __device__ LoadedFace(const xray::Inputs& inputs, int index)
      : indices(inputs.faces[index]),
        vertices{inputs.vertices[indices[0]], inputs.vertices[indices[1]],
                 inputs.vertices[indices[2]]} {}

  xray::Face indices;
  std::array<Vec, 3> vertices;
};

// A crossing gives corner k the gradient slope * b_k * n / |n . direction|. The normal is the same
// in every layer, so only three numbers are summed until the pen lifts.
class FacePush {
 public:
  static constexpr int longest_run = 16;

  __device__ FacePush(const Batch& batch, const LoadedFace& face) : batch_(batch), face_(face) {
    const auto& [a, b, c] = face.vertices;
    const Vec area = cross(b - a, c - a);
    if (dot(area, area) > 0) normal_ = normalised(area);
  }

  template <int Lanes>
  __device__ void lift() {
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      const double sum = warp_sum<Lanes>(sums_[k]);
      if (sum != 0 && lane_index() % Lanes == 0)
        add_atomically(batch_.outputs.gradient[face_.indices[k]], sum * normal_);
    }
  }

 protected:
  const Batch& batch_;
  const LoadedFace& face_;
  Vec normal_;
  Vec sums_;
};

__device__ inline int part_of(const Batch& batch, const Raster& raster, int face) {
  int part = 0;
  while (part + 1 < batch.parts && face >= raster.ends[part]) ++part;
  return part;
}

// Returns the first line that found no room in the queue.
__device__ inline int queue_bands(const Raster& raster, int face, int layer, int line, int end) {
  for (; line < end; line += band_lines) {
    const auto place = atomicAdd(raster.band_count, 1);
    if (place >= most_bands) break;
    raster.bands[place] = {face, layer, line};
  }
  return line;
}

// A whole warp visits each.
template <class Visit>
__device__ void for_each_band(const Raster& raster, Visit visit) {
  constexpr int warps = face_threads / warp_size;
  const auto count = static_cast<int>(min(*raster.band_count, 1ULL * most_bands));
  for (int i = blockIdx.x * warps + warp_index(); i < count; i += gridDim.x * warps) {
    const Band band = raster.bands[i];
    visit(band);
  }
}

// The first kernel has a thread for each face and run of shots. The second draws what that queues.
template <class ByFaces, class ByBands, class... More>
void draw_in_two_sizes(ByFaces by_faces, ByBands by_bands, int longest_run, cudaStream_t stream,
                       const Batch& batch, const Raster& raster, const More&... more) {
  const int64_t groups = ceil_div(raster.faces, face_threads);
  // Runs are no longer than leaves several waves of blocks.
  const int wave = blocks_per_wave(face_threads);
  const auto run = static_cast<int>(
      std::clamp<int64_t>(groups * batch.shot_count() / (2 * wave), 1, longest_run));
  check(cudaMemsetAsync(raster.band_count, 0, sizeof(*raster.band_count), stream));
  launch(by_faces, {groups * ceil_div(batch.shot_count(), run), face_threads}, stream, batch,
         raster, more..., run);
  launch(by_bands, {2 * wave, face_threads}, stream, batch, raster, more...);
}

}  // namespace reprise::gpu::xray_kernels
