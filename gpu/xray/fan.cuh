// How the rasteriser sees a part where a Camera cannot. The rays of a column lie in one plane, on a
// flat detector or a bent one, so a shot is a fan of planes.
#pragma once

#include "gpu/xray/camera.cuh"

namespace reprise::gpu::xray_kernels {

// Its x is a length across the detector, y counts rows, and z is a length towards the detector.
// With a column's x and z, a pixel is at (x, first_y + row, z) from the source. In a parallel beam
// the origin is the detector's centre, the rays run along z, and a column's z is 1.
struct Fan {
  Fan(const xray::Scan& scan, const Shot& shot, const xray::Pose& pose, const xray::Box& box)
      : axes{pose.own_direction(unit(shot.across)), pose.own_direction(shot.up),
             pose.own_direction(shot.is_parallel ? shot.source : -1 * shot.inward)},
        origin(pose.own_point(shot.is_parallel ? shot.centre : shot.source)),
        up_square(dot(axes[1], axes[1])),
        skew(2 * dot(axes[0], axes[1])),
        units_per_length(depth_range / box.diameter()),
        is_parallel(shot.is_parallel) {
    if (is_parallel && shot.radius != 0)
      throw std::invalid_argument("the rasteriser bends only a cone beam's detector");
    const double volume = dot(axes[0], cross(axes[1], axes[2]));
    handedness = volume > 0 ? 1 : -1;
    for (int i = 0; i < 3; ++i) duals[i] = 1 / volume * cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
    const Vec to_centre = pose.own_direction(shot.centre - shot.source);
    for (int i = 0; !is_parallel && i < 3; ++i) centre[i] = dot(duals[i], to_centre);
    first_y = centre[1] + shot.first_row;

    // Both ends of the arc must be ahead of the source, and show it their hollow side.
    for (const int col : {0, scan.cols - 1}) {
      const auto [x, z] = column(shot, col);
      const double angle = shot.radius == 0 ? 0 : (shot.first_col + col) * shot.pitch / shot.radius;
      is_ordered = is_ordered && std::abs(angle) < 2 && z > 0 &&
                   x * std::sin(angle) + z * std::cos(angle) > 0;
    }
  }

  __host__ __device__ double2 column(const Shot& shot, int col) const {
    const double arc = (shot.first_col + col) * shot.pitch;
    if (shot.radius == 0) return {centre[0] + arc, centre[2]};
    const double half_sine = sin(arc / shot.radius / 2);
    return {centre[0] + shot.radius * sin(arc / shot.radius),
            centre[2] - 2 * shot.radius * half_sine * half_sine};
  }

  // The explicit roundings give a vertex the same bits in each of its faces.
  __device__ Vec place(Vec vertex) const {
    const Vec offset = vertex - origin;
    const auto along = [&](Vec dual) {
      return fma(dual[0], offset[0], fma(dual[1], offset[1], __dmul_rn(dual[2], offset[2])));
    };
    return {along(duals[0]), along(duals[1]), along(duals[2])};
  }

  std::array<Vec, 3> axes;  // These three are in the part's frame.
  std::array<Vec, 3> duals;
  Vec origin;
  Vec centre{0, 0, 1};  // Of the detector.
  double first_y;
  double up_square;  // A ray's squared length is x^2 + z^2 + up_square y^2 + skew x y.
  double skew;
  double units_per_length;
  int handedness;
  bool is_parallel;
  // Whether the planes turn one way, by under half a turn, so that each point is passed only once.
  bool is_ordered = true;
};

struct Fans {
  const Fan* fans;   // By layer, from the batch's first.
  double2* columns;  // Scratch, by shot and column.
};

void slice(const Batch& batch, const Raster& raster, Fans fans, Pass pass, cudaStream_t stream);

}  // namespace reprise::gpu::xray_kernels
