// The rasteriser for any detector and source, which draws a face by columns. A thread does a small
// face itself, and queues a large one in bands, where each lane of a warp has a column.
#include "gpu/xray/faces.cuh"
#include "gpu/xray/slices.cuh"

namespace reprise::gpu::xray_kernels {
namespace {

constexpr int rows_in_step = 8;

// Sums are lengths from the source. They wrap, and the differences that make a chord do not.
class ChordPen {
 public:
  static constexpr int longest_run = 8;

  __device__ ChordPen(const Batch& batch, const LoadedFace& /*face*/) : batch_(batch) {}

  template <int Stride>
  __device__ void draw(const Slices& slices, int layer, int col) {
    Sum* column = batch_.sums + batch_.pixel(layer, 0, col);
    const double units = slices.fan.units_per_length;
    const bool has_ends = !slices.fan.is_parallel;
    slices.for_each_hit<Stride>(col, [&](const Hit& hit) {
      const double depth = has_ends ? clamped(hit.depth, 0, 1) : hit.depth;
      const auto length = static_cast<Sum>(__double2ll_rn(depth * hit.length * units));
      atomicAdd(column + hit.row * batch_.pitch, (length * windings + 1) * hit.sign);
    });
  }

  template <int Lanes>
  __device__ void lift() {}

 private:
  const Batch& batch_;
};

class SlopePen : public FacePush {
 public:
  using FacePush::FacePush;

  template <int Stride>
  __device__ void draw(const Slices& slices, int layer, int col) {
    const Fan& fan = slices.fan;
    const float* column = batch_.slopes + batch_.pixel(layer, 0, col);
    const Vec facing{dot(normal_, fan.axes[0]), dot(normal_, fan.axes[1]),
                     dot(normal_, fan.axes[2])};
    slices.for_each_hit<Stride>(col, [&](const Hit& hit) {
      if (!fan.is_parallel && (hit.depth < 0 || hit.depth > 1)) return;
      const double along = fmax(fabs(dot(facing, hit.ray)), xray::least_cosine * hit.length);
      sums_ = sums_ + column[hit.row * batch_.pitch] * hit.length * reciprocal(along) * hit.weights;
    });
  }
};

// From a table, every face gets the same bits for a column.
__global__ __launch_bounds__(face_threads) void place_columns(const __grid_constant__ Batch batch,
                                                              Fans fans) {
  const int64_t index = int64_t{blockIdx.x} * face_threads + threadIdx.x;
  const int64_t shot = index / batch.cols;
  if (shot >= batch.shot_count()) return;
  fans.columns[index] =
      fans.fans[shot * batch.parts].column(batch.shots[shot], static_cast<int>(index % batch.cols));
}

template <class Pen>
__global__ __launch_bounds__(face_threads) void slice_faces(const __grid_constant__ Batch batch,
                                                            const __grid_constant__ Raster raster,
                                                            Fans fans, int run) {
  const unsigned groups = (raster.faces + face_threads - 1) / face_threads;
  const int index = blockIdx.x % groups * face_threads + threadIdx.x;
  if (index >= raster.faces) return;
  const int part = part_of(batch, raster, index);
  const LoadedFace face(batch.inputs, index);
  Pen pen(batch, face);
  const int first_shot = blockIdx.x / groups * run;
  for (int shot = first_shot; shot < min(first_shot + run, batch.shot_count()); ++shot) {
    const int layer = shot * batch.parts + part;
    const Slices slices(batch, fans, layer, face.vertices);
    auto [col, end] = slices.columns();
    // A column costs about as much as two pixels.
    if (col < end && (end - col) * (slices.height(col) + 2) > small_box_pixels)
      col = queue_bands(raster, index, layer, col, end);
    // Without the vote, lanes that part in a loop of atomics stay apart.
#pragma unroll 1
    for (; __any_sync(all_lanes, col < end); ++col) {
      if (col < end) pen.template draw<1>(slices, layer, col);
    }
  }
  pen.template lift<1>();
}

template <class Pen>
__global__ __launch_bounds__(face_threads) void slice_bands(const __grid_constant__ Batch batch,
                                                            const __grid_constant__ Raster raster,
                                                            Fans fans) {
  static_assert(band_lines == warp_size);
  for_each_band(raster, [&](const Band& band) {
    const LoadedFace face(batch.inputs, band.face);
    const Slices slices(batch, fans, band.layer, face.vertices);
    Pen pen(batch, face);
    const int col = band.first_line + lane_index();
    if (col < batch.cols) pen.template draw<rows_in_step>(slices, band.layer, col);
    __syncwarp();
    pen.template lift<warp_size>();
  });
}

}  // namespace

void slice(const Batch& batch, const Raster& raster, Fans fans, Pass pass, cudaStream_t stream) {
  launch(place_columns,
         {ceil_div(int64_t{batch.shot_count()} * batch.cols, face_threads), face_threads}, stream,
         batch, fans);
  if (pass == Pass::depths) {
    return draw_in_two_sizes(slice_faces<ChordPen>, slice_bands<ChordPen>, ChordPen::longest_run,
                             stream, batch, raster, fans);
  }
  draw_in_two_sizes(slice_faces<SlopePen>, slice_bands<SlopePen>, SlopePen::longest_run, stream,
                    batch, raster, fans);
}

}  // namespace reprise::gpu::xray_kernels
