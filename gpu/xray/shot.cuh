// The rays of one sample of one view.
#pragma once

#include "reference/xray/scan.hpp"

namespace reprise::gpu::xray_kernels {

using std::int64_t;
using xray::Ray;
using xray::Vec;

__device__ inline Vec normalised(Vec v) {
  return rsqrt(dot(v, v)) * v;
}

struct Landing {
  double col;
  double row;
  double t;  // NaN if the ray's line misses a bent detector.
};

struct Shot {
  Shot(const xray::Scan& scan, const xray::View& view, const xray::Sample& sample)
      : source(view.source),
        centre(view.centre),
        across(view.across),
        up(view.up),
        inward(unit(cross(across, up))),
        pitch(length(across)),
        radius(scan.radius),
        middle_col(0.5 * scan.cols - 0.5),
        middle_row(0.5 * scan.rows - 0.5),
        first_col(sample.col - middle_col),
        first_row(sample.row - middle_row),
        is_parallel(scan.is_parallel) {
    if (is_parallel) {
      source = unit(source);
    } else {
      source = source + sample.spot_across / pitch * across + sample.spot_up / length(up) * up;
      if (dot(inward, source - centre) < 0) inward = -1 * inward;
    }
  }

  // Pixel (0, 0) of a flat detector.
  constexpr Vec first_pixel() const { return centre + first_col * across + first_row * up; }

  __device__ Ray ray(double col, double row) const {
    double columns = first_col + col;
    Vec pixel = centre + (first_row + row) * up;
    if (radius != 0) {
      double sine = 0;
      double cosine = 0;
      sincos(columns * pitch / radius, &sine, &cosine);
      columns = sine * radius / pitch;
      pixel = pixel + (radius - radius * cosine) * inward;
    }
    pixel = pixel + columns * across;
    if (is_parallel) return {pixel, source};
    const Vec direction = normalised(pixel - source);
    return {source, direction, 0, dot(direction, pixel - source)};
  }

  __device__ Landing landing(const Ray& ray) const {
    const double area = dot(inward, cross(across, up));
    const Vec to_col = 1 / area * cross(up, inward);
    const Vec to_row = 1 / area * cross(inward, across);
    const Vec from = ray.origin - centre;
    const double height = dot(inward, from);
    const double climb = dot(inward, ray.direction);
    double t = -height / climb;
    double col = dot(to_col, from + t * ray.direction);
    if (radius != 0) {  // The far root of x^2 + (radius - height)^2 = radius^2.
      const double x = pitch * dot(to_col, from);
      const double drift = pitch * dot(to_col, ray.direction);
      const double a = drift * drift + climb * climb;
      const double b = x * drift + (height - radius) * climb;
      t = (sqrt(b * b - a * (x * x + height * (height - 2 * radius))) - b) / a;
      col = atan2(x + t * drift, radius - height - t * climb) * radius / pitch;
    }
    return {middle_col + col, middle_row + dot(to_row, from + t * ray.direction), t};
  }

  Vec source;
  Vec centre;
  Vec across;
  Vec up;
  Vec inward;
  double pitch;
  double radius;
  double middle_col;
  double middle_row;
  double first_col;
  double first_row;
  bool is_parallel;
};

}  // namespace reprise::gpu::xray_kernels
