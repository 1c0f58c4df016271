// How the rasterisers see a part in one shot, where they can project its vertices.
#pragma once

#include <optional>

#include "gpu/xray/batch.cuh"

namespace reprise::gpu::xray_kernels {

// In pixels. Within it, a coordinate fits an int and FP64 has bits to spare.
inline constexpr double widest_image = 0x1p28;

// To within a rounding or two, with none of a division's special cases.
__device__ inline float reciprocal(float x) {
  float result = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

__device__ inline double reciprocal(double x) {
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1);
  return fma(guess, fma(error, error, error), guess);
}

// A vertex in the image. With z the depth from the part's middle, q = z / (1 + z / distance) is
// linear across a face's image, and small enough for FP32.
struct Corner {
  double x;
  double y;
  float q;
  int index;  // In its face.
};

struct alignas(16) Camera {
  // The explicit roundings give a vertex the same bits in each of its faces.
  __device__ Corner corner_of(Vec vertex, int index) const {
    const auto row = [&](int i) {
      const double* m = matrix[i];
      return fma(m[0], vertex[0], fma(m[1], vertex[1], fma(m[2], vertex[2], m[3])));
    };
    const double z = row(2);
    const double zoom = reciprocal(fma(z, static_cast<double>(inverse_distance), 1.0));
    // Rounded to 2^-22, so that a height is either 0 or has a reciprocal.
    const double y = fma(row(1), zoom, 4 * widest_image) - 4 * widest_image;
    return {__dmul_rn(row(0), zoom), y, static_cast<float>(z * zoom), index};
  }

  double matrix[3][4];
  Window window;
  int handedness;          // 1 if a face that rays leave through runs anticlockwise, else -1.
  float inverse_distance;  // 0 in a parallel beam.
  float detector_z;
  // In the part's frame, a ray through the point p runs along beam + inverse_distance * p, up to a
  // positive factor. At z = 0 its length is the layer's stretch.
  Vec beam;
};

struct Framing {
  Camera camera;
  Layer layer;
};

// Empty if the detector is bent, or the part is too near the source or too large in the image.
inline std::optional<Framing> frame(const xray::Scan& scan, const Shot& shot,
                                    const xray::Pose& pose, const xray::Box& box) {
  if (shot.radius != 0) return std::nullopt;
  const Vec origin = pose.own_point(shot.is_parallel ? shot.first_pixel() : shot.source);
  const Vec across = pose.own_direction(shot.across);
  const Vec up = pose.own_direction(shot.up);
  const Vec first_ray =
      pose.own_direction(shot.is_parallel ? shot.source : shot.first_pixel() - shot.source);
  // A point is origin + w (first_ray + col across + row up), or in a parallel beam has w only
  // before first_ray.
  const double volume = dot(first_ray, cross(across, up));
  const std::array rows{1 / volume * cross(up, first_ray), 1 / volume * cross(first_ray, across),
                        1 / volume * cross(across, up)};

  xray::Box image;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec offset = box.corner(corner) - origin;
    const double w = dot(rows[2], offset);
    const double zoom = shot.is_parallel ? 1 : 1 / w;
    image.add(Vec{zoom * dot(rows[0], offset), zoom * dot(rows[1], offset), w});
  }
  // Nearer the source, FP32 would lose the depth.
  if (!shot.is_parallel && !(image.low[2] > 0 && 8 * image.low[2] >= image.high[2]))
    return std::nullopt;
  if (!(std::max({-image.low[0], -image.low[1], image.high[0], image.high[1]}) < widest_image))
    return std::nullopt;

  const auto within = [](double place, int least, int most) {
    return static_cast<int>(std::clamp<double>(place, least, most));
  };
  const Window window{within(std::floor(image.low[0]), 0, scan.cols),
                      within(std::ceil(image.high[0]), -1, scan.cols - 1),
                      within(std::floor(image.low[1]), 0, scan.rows),
                      within(std::ceil(image.high[1]), -1, scan.rows - 1)};
  const double middle = image.centre()[2];
  double unit = box.diameter() * length(rows[2]) / depth_range;  // Of z, in w.
  const auto inverse_distance = static_cast<float>(shot.is_parallel ? 0 : unit / middle);
  if (!shot.is_parallel) unit = middle * inverse_distance;  // So that the rounding does no harm.

  Framing framing{
      {.window = window,
       .handedness = volume > 0 ? 1 : -1,
       .inverse_distance = inverse_distance,
       .detector_z = static_cast<float>(shot.is_parallel ? xray::infinity : (1 - middle) / unit),
       .beam = shot.is_parallel ? unit * first_ray : -inverse_distance * origin},
      {.window = window, .unit = static_cast<float>(unit * length(first_ray))}};
  for (int i = 0; i < 3; ++i) {
    const double scale = i == 2 ? 1 / unit : shot.is_parallel ? 1 : 1 / middle;
    for (int a = 0; a < 3; ++a) framing.camera.matrix[i][a] = scale * rows[i][a];
    framing.camera.matrix[i][3] = -scale * (dot(rows[i], origin) + (i == 2 ? middle : 0));
  }
  for (int a = 0; !shot.is_parallel && a < 3; ++a) {
    framing.layer.first_ray[a] = static_cast<float>(first_ray[a] / length(first_ray));
    framing.layer.across[a] = static_cast<float>(across[a] / length(first_ray));
    framing.layer.up[a] = static_cast<float>(up[a] / length(first_ray));
  }
  return framing;
}

// Up to 32 rows or columns of a large face.
struct Band {
  int face;
  int layer;
  int first_line;
};

struct Raster {
  const Camera* cameras;                  // By layer, from the batch's first.
  std::array<int, xray::max_parts> ends;  // Of each part's faces.
  int faces;
  Band* bands;  // Null for the paper's design.
  unsigned long long* band_count;
};

inline constexpr int most_bands = 1 << 21;

void rasterise(const Batch& batch, const Raster& raster, Pass pass, cudaStream_t stream);

}  // namespace reprise::gpu::xray_kernels
