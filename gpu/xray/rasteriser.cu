// Straight rays need no tree: each face adds its signed depth to the pixels that it covers. A
// thread does a small face itself, and queues a large one in bands, for whole warps to do.
#include "gpu/xray/outline.cuh"

namespace reprise::gpu::xray_kernels {
namespace {

constexpr int threads = 128;
constexpr int band_rows = 32;
constexpr int lanes_per_row = 8;
constexpr double small_box_pixels = 256;

struct LoadedFace {
  __device__ LoadedFace(const xray::Inputs& inputs, int index)
      : indices(inputs.faces[index]),
        vertices{inputs.vertices[indices[0]], inputs.vertices[indices[1]],
                 inputs.vertices[indices[2]]} {}

  xray::Face indices;
  std::array<Vec, 3> vertices;
};

// One face in one layer.
struct Drawing {
  __device__ Drawing(const Batch& batch, const Raster& raster, int layer_index,
                     const LoadedFace& face)
      : layer(layer_index),
        first_pixel(batch.pixel(layer_index, 0, 0)),
        camera(raster.cameras[layer_index]),
        outline(camera, face.vertices) {}

  int layer;
  int64_t first_pixel;
  Camera camera;
  Outline outline;
};

// A pen draws the spans of one face, in one layer after another. `Lanes` threads share a span.
class DepthPen {
 public:
  static constexpr int longest_run = 8;

  __device__ DepthPen(const Batch& batch, const LoadedFace& /*face*/) : batch_(batch) {}

  // The cache takes about one atomic a clock in each slice, so one atomic serves two pixels.
  template <int Lanes>
  __device__ void draw(const Drawing& drawing, const Span& span, int lane) {
    const float2 q = drawing.outline.q_of(span);
    const auto term = [&](float pixels_past_first) {
      const float here = fmaf(span.across(pixels_past_first), q.y, q.x);
      const float z = here * reciprocal(fmaf(-drawing.camera.inverse_distance, here, 1));
      return __float2int_rn(fminf(z, drawing.camera.detector_z)) * (windings * span.sign) +
             span.sign;
    };
    auto* pairs = reinterpret_cast<unsigned long long*>(batch_.sums + drawing.first_pixel);
#pragma unroll 1
    for (int col = (span.first & ~1) + 2 * lane; col < span.end; col += 2 * Lanes) {
      const auto past_first = static_cast<float>(col - span.first);
      const int64_t even = term(past_first) * (col >= span.first);  // Cheaper than a branch.
      const int64_t odd = term(past_first + 1) * (col + 1 < span.end);
      atomicAdd(pairs + static_cast<unsigned>(span.row * batch_.pitch + col) / 2,
                even + (odd << 32));
    }
  }

  template <int Lanes>
  __device__ void lift() {}

 private:
  const Batch& batch_;
};

// A crossing gives corner k the gradient slope * b_k * n / |n . direction|. The normal is the same
// in every layer, so only three numbers are summed until the pen lifts.
class GradientPen {
 public:
  static constexpr int longest_run = 16;

  __device__ GradientPen(const Batch& batch, const LoadedFace& face) : batch_(batch), face_(face) {
    const auto& [a, b, c] = face.vertices;
    const Vec area = cross(b - a, c - a);
    if (dot(area, area) > 0) normal_ = normalised(area);
  }

  template <int Lanes>
  __device__ void draw(const Drawing& drawing, const Span& span, int lane) {
    const Camera& camera = drawing.camera;
    // n . ray is the same all over a plane, so FP32 has nothing to cancel.
    const auto facing = static_cast<float>(
        fabs(dot(normal_, camera.beam + camera.inverse_distance * face_.vertices[0])));
    const Layer layer = batch_.layers[drawing.layer];
    const float* slopes = batch_.slopes + drawing.first_pixel + span.row * batch_.pitch;
    const float2 q = drawing.outline.q_of(span);
    float on_long = 0;
    float on_short = 0;
#pragma unroll 1
    for (int col = span.first + lane; col < span.end; col += Lanes) {
      const float across = span.across(col - span.first);
      const float here = fmaf(across, q.y, q.x);
      const float zoom = fmaf(-camera.inverse_distance, here, 1);
      if (here > camera.detector_z * zoom) continue;
      const float cosine = fmaxf(facing * zoom * reciprocal(layer.stretch(span.row, col)),
                                 static_cast<float>(xray::least_cosine));
      const float push = slopes[col] * reciprocal(cosine * zoom);
      on_long = fmaf(push, 1 - across, on_long);
      on_short = fmaf(push, across, on_short);
    }

    const float short_start = on_short * (1 - span.up_short);
    const float short_end = on_short * span.up_short;
    const std::array<float, 3> shares{
        on_long * (1 - span.up_long) + (span.is_upper ? 0 : short_start),
        span.is_upper ? short_start : short_end,
        on_long * span.up_long + (span.is_upper ? short_end : 0)};
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const Corner& corner = drawing.outline.corners[i];
      const double share = shares[i] * fmaf(-camera.inverse_distance, corner.q, 1);
#pragma unroll
      for (int k = 0; k < 3; ++k) sums_[k] += k == corner.index ? share : 0;
    }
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

 private:
  const Batch& batch_;
  const LoadedFace& face_;
  Vec normal_;
  Vec sums_;
};

__device__ int part_of(const Batch& batch, const Raster& raster, int face) {
  int part = 0;
  while (part + 1 < batch.parts && face >= raster.ends[part]) ++part;
  return part;
}

// The paper's design: a thread for each face and view, which tries every pixel of its bounding box.
template <class Pen>
__global__ __launch_bounds__(threads) void draw_boxes(const __grid_constant__ Batch batch,
                                                      const __grid_constant__ Raster raster) {
  const unsigned groups = (raster.faces + threads - 1) / threads;
  const int index = blockIdx.x % groups * threads + threadIdx.x;
  if (index >= raster.faces) return;
  const LoadedFace face(batch.inputs, index);
  const Drawing drawing(batch, raster,
                        blockIdx.x / groups * batch.parts + part_of(batch, raster, index), face);
  const Outline& outline = drawing.outline;
  const int left = outline.column_from(outline.least_x() - 1e-3);
  const int end = outline.column_from(outline.most_x() + 1e-3);
  Pen pen(batch, face);
  outline.for_each_span(outline.first_row, outline.end_row, 1, [&](const Span& span) {
    for (int col = left; col < end; ++col) {
      if (col < span.first || col >= span.end) continue;
      Span pixel = span;
      pixel.first = col;
      pixel.end = col + 1;
      pixel.first_across = span.across(col - span.first);
      pen.template draw<1>(drawing, pixel, 0);
    }
  });
  pen.template lift<1>();
}

// Returns the first row that found no room in the queue.
__device__ int queue_bands(const Raster& raster, int face, const Drawing& drawing) {
  int row = drawing.outline.first_row;
  for (; row < drawing.outline.end_row; row += band_rows) {
    const auto place = atomicAdd(raster.band_count, 1);
    if (place >= most_bands) break;
    raster.bands[place] = {face, drawing.layer, row};
  }
  return row;
}

// A thread keeps its face's vertices for `run` shots, and projects them itself.
template <class Pen>
__global__ __launch_bounds__(threads) void draw_faces(const __grid_constant__ Batch batch,
                                                      const __grid_constant__ Raster raster,
                                                      int run) {
  const unsigned groups = (raster.faces + threads - 1) / threads;
  const int index = blockIdx.x % groups * threads + threadIdx.x;
  if (index >= raster.faces) return;
  const int part = part_of(batch, raster, index);
  const LoadedFace face(batch.inputs, index);
  Pen pen(batch, face);
  const int first_shot = blockIdx.x / groups * run;
  for (int shot = first_shot; shot < min(first_shot + run, batch.shot_count()); ++shot) {
    const Drawing drawing(batch, raster, shot * batch.parts + part, face);
    const Outline& outline = drawing.outline;
    const auto& [bottom, middle, top] = outline.corners;
    const double width = fabs(top.x - bottom.x) + fabs(middle.x - bottom.x) + 2;
    const bool is_small = width * (top.y - bottom.y + 1) <= small_box_pixels;
    outline.for_each_span(is_small ? outline.first_row : queue_bands(raster, index, drawing),
                          outline.end_row, 1,
                          [&](const Span& span) { pen.template draw<1>(drawing, span, 0); });
  }
  pen.template lift<1>();
}

template <class Pen>
__global__ __launch_bounds__(threads) void draw_bands(const __grid_constant__ Batch batch,
                                                      const __grid_constant__ Raster raster) {
  constexpr int warps = threads / warp_size;
  const auto count = static_cast<int>(min(*raster.band_count, 1ULL * most_bands));
  for (int i = blockIdx.x * warps + warp_index(); i < count; i += gridDim.x * warps) {
    const Band band = raster.bands[i];
    const LoadedFace face(batch.inputs, band.face);
    const Drawing drawing(batch, raster, band.layer, face);
    Pen pen(batch, face);
    drawing.outline.for_each_span(band.first_row + lane_index() / lanes_per_row,
                                  min(band.first_row + band_rows, drawing.outline.end_row),
                                  warp_size / lanes_per_row, [&](const Span& span) {
                                    pen.template draw<lanes_per_row>(drawing, span,
                                                                     lane_index() % lanes_per_row);
                                  });
    pen.template lift<warp_size>();
  }
}

template <class Pen>
void draw(const Batch& batch, const Raster& raster, cudaStream_t stream) {
  const int64_t groups = ceil_div(raster.faces, threads);
  if (raster.bands == nullptr)
    return launch(draw_boxes<Pen>, {groups * batch.shot_count(), threads}, stream, batch, raster);

  // Runs are no longer than leaves several waves of blocks.
  const int wave = blocks_per_wave(threads);
  const auto run = static_cast<int>(
      std::clamp<int64_t>(groups * batch.shot_count() / (2 * wave), 1, +Pen::longest_run));
  check(cudaMemsetAsync(raster.band_count, 0, sizeof(*raster.band_count), stream));
  launch(draw_faces<Pen>, {groups * ceil_div(batch.shot_count(), run), threads}, stream, batch,
         raster, run);
  launch(draw_bands<Pen>, {2 * wave, threads}, stream, batch, raster);
}

}  // namespace

void rasterise(const Batch& batch, const Raster& raster, Pass pass, cudaStream_t stream) {
  if (pass == Pass::depths) return draw<DepthPen>(batch, raster, stream);
  draw<GradientPen>(batch, raster, stream);
}

}  // namespace reprise::gpu::xray_kernels
