// Straight rays need no tree: each face adds its signed depth to the pixels that it covers. A
// thread does a small face itself, and queues a large one in bands, for whole warps to do.
#include "gpu/xray/faces.cuh"
#include "gpu/xray/outline.cuh"

namespace reprise::gpu::xray_kernels {
namespace {

constexpr int lanes_per_row = 8;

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

class GradientPen : public FacePush {
 public:
  using FacePush::FacePush;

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
};

// The paper's design: a thread for each face and view, which tries every pixel of its bounding box.
template <class Pen>
__global__ __launch_bounds__(face_threads) void draw_boxes(const __grid_constant__ Batch batch,
                                                           const __grid_constant__ Raster raster) {
  const unsigned groups = (raster.faces + face_threads - 1) / face_threads;
  const int index = blockIdx.x % groups * face_threads + threadIdx.x;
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

// A thread keeps its face's vertices for `run` shots, and projects them itself.
template <class Pen>
__global__ __launch_bounds__(face_threads) void draw_faces(const __grid_constant__ Batch batch,
                                                           const __grid_constant__ Raster raster,
                                                           int run) {
  const unsigned groups = (raster.faces + face_threads - 1) / face_threads;
  const int index = blockIdx.x % groups * face_threads + threadIdx.x;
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
    const int row =
        is_small ? outline.first_row
                 : queue_bands(raster, index, drawing.layer, outline.first_row, outline.end_row);
    outline.for_each_span(row, outline.end_row, 1,
                          [&](const Span& span) { pen.template draw<1>(drawing, span, 0); });
  }
  pen.template lift<1>();
}

template <class Pen>
__global__ __launch_bounds__(face_threads) void draw_bands(const __grid_constant__ Batch batch,
                                                           const __grid_constant__ Raster raster) {
  for_each_band(raster, [&](const Band& band) {
    const LoadedFace face(batch.inputs, band.face);
    const Drawing drawing(batch, raster, band.layer, face);
    Pen pen(batch, face);
    drawing.outline.for_each_span(band.first_line + lane_index() / lanes_per_row,
                                  min(band.first_line + band_lines, drawing.outline.end_row),
                                  warp_size / lanes_per_row, [&](const Span& span) {
                                    pen.template draw<lanes_per_row>(drawing, span,
                                                                     lane_index() % lanes_per_row);
                                  });
    pen.template lift<warp_size>();
  });
}

template <class Pen>
void draw(const Batch& batch, const Raster& raster, cudaStream_t stream) {
  if (raster.bands != nullptr)
    return draw_in_two_sizes(draw_faces<Pen>, draw_bands<Pen>, Pen::longest_run, stream, batch,
                             raster);
  launch(draw_boxes<Pen>, {ceil_div(raster.faces, face_threads) * batch.shot_count(), face_threads},
         stream, batch, raster);
}

}  // namespace

void rasterise(const Batch& batch, const Raster& raster, Pass pass, cudaStream_t stream) {
  if (pass == Pass::depths) return draw<DepthPen>(batch, raster, stream);
  draw<GradientPen>(batch, raster, stream);
}

}  // namespace reprise::gpu::xray_kernels
