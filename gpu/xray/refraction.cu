// The recursive ray tracer: the nearest crossing, a bend, and again. A thread follows one sample of
// one pixel, at each energy in turn.
#include "gpu/xray/crossings.cuh"
#include "gpu/xray/volume.cuh"

namespace reprise::gpu::xray_kernels {
namespace {

// What a ray is in, or how that changes at a surface.
struct Medium {
  __device__ void cross(const xray::Line& line, int part, bool leaves) {
    const int entries = leaves ? -1 : 1;
    shells += entries;
    mu += entries * line.mu[part];
    delta += entries * line.delta[part];
  }

  // Outside everything, no rounding is left over.
  __device__ Medium operator+(const Medium& change) const {
    if (shells + change.shells == 0) return {};
    return {shells + change.shells, mu + change.mu, delta + change.delta};
  }

  int shells = 0;
  double mu = 0;
  double delta = 0;
};

// Snell's law keeps index * direction along the surface. Returns false for a total reflection.
__device__ bool cross_surface(Vec& direction, Vec normal, double before, double after) {
  const double cosine = dot(normal, direction);
  const double across = (1 - before) * cosine;
  const double square = fma(across, across, (before - after) * (2 - before - after));
  if (square < 0) {
    direction = direction - 2 * cosine * normal;
    return false;
  }
  const double gain = copysign(sqrt(square), cosine) - across;
  direction = 1 / (1 - after) * ((1 - before) * direction + gain * normal);
  return true;
}

__device__ void score(const Batch& batch, const xray::Scoring& scoring, int view, Landing landing,
                      double intensity) {
  const bool shares_cols = scoring.opening < 1 || scoring.is_bilinear;
  const bool shares_rows = scoring.opening == 1 && scoring.is_bilinear;
  for (int i = 0; i <= shares_rows; ++i) {
    for (int j = 0; j <= shares_cols; ++j) {
      const double row = floor(landing.row + (shares_rows ? i : 0.5));
      const double col = floor(landing.col + (shares_cols ? j : 0.5));
      if (!(row >= 0 && row < batch.rows && col >= 0 && col < batch.cols)) continue;
      const double distance = fabs(landing.col - col);
      double share = shares_rows ? (1 - distance) * (1 - fabs(landing.row - row)) : 1;
      if (scoring.opening < 1) {
        const double overlap = (scoring.opening + scoring.ray_width) / 2 - distance;
        share =
            fmin(fmax(overlap, 0.0), fmin(scoring.opening, scoring.ray_width)) / scoring.ray_width;
      }
      atomicAdd(batch.intensities + batch.pixel(view, row, col), share * intensity);
    }
  }
}

// Parts and shells may touch, so a surface is all the crossings within `touching` of the nearest.
__global__ __launch_bounds__(Tiled::threads, 4) void follow_rays(Batch batch, Tree tree,
                                                                 xray::Scoring scoring,
                                                                 double touching) {
  const Tiled at(batch);
  if (at.is_outside) return;
  const int view = at.image / batch.samples;
  const Shot& shot = batch.shots[at.image];
  const xray::Pose* poses = batch.poses + view * batch.parts;
  const auto walker = [&](int part, const Ray& ray) {
    return Walker(tree, batch.inputs.vertices, part, ray.seen_from(poses[part]));
  };

  for (const xray::Line* line = batch.spectrum; line < batch.spectrum + batch.lines; ++line) {
    Ray ray = shot.ray(at.col + xray::tie_breaker.col, at.row + xray::tie_breaker.row);
    Medium behind;
    for (int part = 0; !shot.is_parallel && part < batch.parts; ++part) {
      walker(part, ray).walk(-xray::infinity, 0.0, [&](const Crossing& crossing) {
        behind.cross(*line, part, crossing.leaves);
      });
    }
    Medium medium = Medium() + behind;
    double p = 0;
    for (int hits = 0;; ++hits) {
      const double to_detector = shot.is_parallel ? 0 : shot.landing(ray).t;
      ray.end = to_detector > 0 ? to_detector : xray::infinity;
      double search_end = ray.end;
      int crossed = -1;
      xray::Face face{};
      Medium change;
      for (int part = 0; part < batch.parts; ++part) {
        walker(part, ray).walk(ray.start, search_end, [&](const Crossing& crossing) {
          if (crossed < 0 || crossing.t < ray.end - touching) {
            ray.end = crossing.t;
            search_end = crossing.t + touching;
            crossed = part;
            face = crossing.face;
            change = {};
          }
          change.cross(*line, part, crossing.leaves);
        });
      }
      if (medium.shells != 0) p += medium.mu * ray.end;
      p += line->volume_mu * through_voxels(batch.volume, batch.inputs.voxels, ray);

      if (!isfinite(p) || (crossed >= 0 && hits == scoring.max_hits)) {
        atomicAdd(
            reinterpret_cast<unsigned long long*>(batch.outputs.lost) + batch.first_view + view, 1);
        break;
      }
      if (crossed < 0) {
        if (shot.is_parallel ? dot(ray.direction, shot.source) > 0 : to_detector > 0)
          score(batch, scoring, view, shot.landing(ray), line->weight * exp(-p));
        break;
      }
      ray = {ray.at(ray.end), ray.direction, touching};
      const Vec normal = poses[crossed].turn(normal_of(batch.inputs.vertices, face));
      const Medium beyond = medium + change;
      if (cross_surface(ray.direction, normal, medium.delta, beyond.delta)) medium = beyond;
    }
  }
}

__global__ void develop(Batch batch) {
  const Tiled at(batch);
  if (at.is_outside) return;
  double& sum = batch.intensities[batch.pixel(at.image, at.row, at.col)];
  batch.outputs.projections[batch.output_index(at.image, at.row, at.col)] =
      static_cast<float>(0 - log(fmax(sum / batch.samples, xray::least_intensity)));
  sum = 0;
}

}  // namespace

void refract(const Batch& batch, Tree tree, const xray::Scoring& scoring, double touching,
             cudaStream_t stream) {
  check(cudaMemsetAsync(batch.outputs.lost + batch.first_view, 0, batch.views * sizeof(int64_t),
                        stream));
  launch(follow_rays, Tiled::grid(batch, batch.shot_count()), stream, batch, tree, scoring,
         touching);
  launch(develop, Tiled::grid(batch, batch.views), stream, batch);
}

}  // namespace reprise::gpu::xray_kernels
