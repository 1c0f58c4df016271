// The kernels that both designs share: a thread follows one ray, and keeps it in registers.
//
// A Spacetime gives `scales`, `disc_redshift`, `from_infinity` and a `Path`. A Path proposes a step
// and returns its length. It can then be asked about any point of that step, until it advances.
#pragma once

#include <math_constants.h>

#include "gpu/geodesic/beam.cuh"
#include "gpu/geodesic/spheres.cuh"
#include "gpu/support/kernel.cuh"

namespace reprise::gpu::geodesic_kernels {

// A warp takes 8 x 4 pixels, whose rays mostly take the same steps.
inline constexpr int tile_width = 8;
inline constexpr int tile_height = 16;
inline constexpr int threads = tile_width * tile_height;

// The secant method, kept inside its bracket. A correction needs few digits, so FP32 divides.
template <class Function>
__device__ double root(double end, double at_start, double at_end, const Function& f) {
  double low = 0, high = end;
  double older = 0, at_older = at_start;
  double newer = end, at_newer = at_end;
  for (int i = 0; i < 50 && at_newer != 0; ++i) {
    const double move = (older - newer) * __fdividef(at_newer, at_newer - at_older);
    older = newer;
    at_older = at_newer;
    newer += move;
    if (!(newer >= low && newer <= high)) {
      newer = (low + high) / 2;
    } else if (fabs(move) <= 1e-9 * end) {
      break;
    }
    at_newer = f(newer);
    if ((at_newer < 0) == (at_start < 0)) {
      low = newer;
    } else {
      high = newer;
    }
  }
  return newer;
}

// p_i, in the axes of x.
__device__ inline Vec momentum_of(const Particle& photon) {
  return photon.p_r * photon.n - 1 / photon.r * cross(photon.n, photon.j);
}

template <class Path>
class Follower {
 public:
  __device__ Follower(const Scene& scene, const Tables& tables, const Path& path)
      : scene_(scene), tables_(tables), path_(path) {}

  // Returns the ray's fate, which is `unfinished` while it goes on.
  __device__ int step() {
    unsigned near_spheres = 0;
    double longest_delay = infinity;
    if (Path::meets_spheres && scene_.sphere_count > 0 && !has_left())
      near_spheres = look_around(longest_delay);
    length_ = path_.propose(longest_delay);

    // Each event cuts the step short, so the first along the ray remains.
    int fate = Fate::unfinished;
    if (reaches_sky()) fate = Fate::sky;
    if (scene_.disc.outer > 0 && meets_disc()) fate = Fate::disc;
    for (; near_spheres != 0; near_spheres &= near_spheres - 1) {
      const int sphere = __ffs(near_spheres) - 1;
      if (enters(sphere)) fate = Fate::first_sphere + sphere;
    }

    path_.advance(length_);
    if (path_.falls() && path_.u() * scene_.capture_radius > 1) return Fate::captured;
    return fate == Fate::unfinished && path_.is_far() && has_left() ? Fate::sky : fate;
  }

  __device__ const Path& path() const { return path_; }

 private:
  __device__ bool has_left() const { return !path_.falls() && path_.u() * scene_.reach < 1; }

  // A ray and a sphere close at under 2, so a third of the gap is a safe time for a step.
  __device__ unsigned look_around(double& longest_delay) const {
    const Particle photon = path_.photon();
    unsigned near_spheres = 0;
    for (int sphere = 0; sphere < scene_.sphere_count; ++sphere) {
      const Vec apart = photon.r * photon.n - SphereAt(scene_, tables_, sphere, photon.t).centre();
      const double radius = scene_.spheres[sphere].radius;
      const double gap = sqrtf(dot(apart, apart)) - radius;
      longest_delay = fmin(longest_delay, fmax(gap, radius) * (1.0 / 3));
      near_spheres |= gap < radius ? 1U << sphere : 0;
    }
    return near_spheres;
  }

  __device__ bool reaches_sky() {
    const auto short_of_sky = [&](double s) { return path_.u_at(s) - sky_u_; };
    const double at_end = short_of_sky(length_);
    if (!(at_end <= 0)) return false;
    length_ = root(length_, path_.u() - sky_u_, at_end, short_of_sky);
    return true;
  }

  __device__ bool meets_disc() {
    const auto height = [&](double s) { return path_.cos_at(s); };
    const double at_end = height(length_);
    if (path_.cos() == 0 || !(path_.cos() * at_end <= 0)) return false;
    const double crossing = root(length_, path_.cos(), at_end, height);
    const double u = path_.u_at(crossing);
    if (!(u * scene_.disc.inner <= 1 && u * scene_.disc.outer >= 1)) return false;
    length_ = crossing;
    return true;
  }

  // A step that grazes the sphere is tried where its chord comes nearest.
  __device__ bool enters(int sphere) {
    Vec offset;
    const auto excess_of = [&](const Particle& photon) {
      const SphereAt body(scene_, tables_, sphere, photon.t);
      offset = body.in_rest_frame(photon.r * photon.n);
      return dot(offset, offset) - body.size() * body.size();
    };
    const auto excess = [&](double s) { return excess_of(path_.at(s)); };
    const double at_start = excess_of(path_.photon());
    const Vec start = offset;
    double end = length_;
    double at_end = excess(end);
    if (at_end >= 0) {
      const double nearest = dot(start, start - offset) / dot(start - offset, start - offset);
      if (!(nearest > 0 && nearest < 1)) return false;
      end *= nearest;
      at_end = excess(end);
    }
    if (!(at_start > 0 && at_end < 0)) return false;
    length_ = root(end, at_start, at_end, excess);
    return true;
  }

  const Scene& scene_;
  const Tables& tables_;
  Path path_;
  double sky_u_ = 1 / scene_.sky.radius;
  double length_ = 0;
};

template <class Spacetime>
__device__ void describe(const Spacetime& spacetime, const Scene& scene, const Tables& tables,
                         const Particle& photon, double arrival, Hit& hit) {
  const bool is_at_infinity = hit.fate == Fate::sky && scene.sky.radius == infinity;
  Vec direction = is_at_infinity ? -1 * momentum_of(photon) : photon.n;
  if (!is_at_infinity) {
    hit.radius = photon.r;
    hit.delay = arrival - photon.t;
  }
  if (hit.fate == Fate::sky) {
    hit.redshift = 1 / photon.energy;
  } else if (hit.fate == Fate::disc) {
    hit.redshift = spacetime.disc_redshift(photon);
  } else if constexpr (Spacetime::Path::meets_spheres) {
    const SphereAt body(scene, tables, hit.fate - Fate::first_sphere, photon.t);
    direction = body.in_rest_frame(photon.r * photon.n);
    hit.redshift = body.redshift(photon, spacetime.scales(photon.r, photon.n.z, sin2_of(photon.n)));
  }
  hit.theta = atan2(sqrt(direction.x * direction.x + direction.y * direction.y), direction.z);
  hit.phi = atan2(direction.y, direction.x);
}

template <class Spacetime>
__global__ void __launch_bounds__(threads, Spacetime::resident_blocks)
    trace_pixels(const __grid_constant__ Spacetime spacetime, const __grid_constant__ Scene scene,
                 const __grid_constant__ Tables tables, int max_steps, Maps maps) {
  const unsigned across = (scene.width + tile_width - 1) / tile_width;
  const unsigned down = (scene.height + tile_height - 1) / tile_height;
  const int column = blockIdx.x % across * tile_width + threadIdx.x % tile_width;
  const int row = blockIdx.x / across % down * tile_height + threadIdx.x / tile_width;
  const std::int64_t frame = blockIdx.x / across / down;
  if (column >= scene.width || row >= scene.height) return;

  const Camera& camera = tables.cameras[frame];
  using Path = typename Spacetime::Path;
  Follower<Path> ray(scene, tables,
                     Path(spacetime, arriving_photon(spacetime, scene, camera, row, column)));
  Hit hit;
  do {
    hit.fate = ray.step();
  } while (++hit.steps < max_steps && hit.fate == Fate::unfinished && ray.path().u() > 0);
  if (hit.fate != Fate::unfinished && hit.fate != Fate::captured)
    describe(spacetime, scene, tables, ray.path().photon(), camera.time, hit);
  maps.store((frame * scene.height + row) * scene.width + column, hit);
}

template <class Spacetime>
__global__ void __launch_bounds__(threads)
    deflect_beam(const __grid_constant__ Spacetime spacetime, int max_steps, Beam beam) {
  const std::int64_t ray = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (ray >= beam.rays) return;
  const double impact = beam.impacts[ray];
  typename Spacetime::Path path(spacetime, spacetime.from_infinity(impact));
  // In the axes that the path drags along, a step turns the ray by less than pi.
  const auto heading = [&] {
    const Vec momentum = momentum_of(path.photon());
    return atan2(momentum.y, momentum.x) - path.dragged();
  };
  double later = heading();
  double angle = 0;
  int fate = Fate::unfinished;
  for (int step = 0; step < max_steps && fate == Fate::unfinished; ++step) {
    double length = path.propose(infinity);
    if (const double u = path.u_at(length); u <= 0) {
      length = root(length, path.u(), u, [&](double s) { return path.u_at(s); });
      fate = Fate::sky;
    }
    path.advance(length);
    const double earlier = heading();
    angle += remainder(later - earlier, 2 * CUDART_PI);
    later = earlier;
    if (path.is_far()) fate = Fate::sky;
    if (path.falls() && path.u() * beam.capture_radius > 1) fate = Fate::captured;
  }
  angle -= path.dragged();
  beam.fates[ray] = fate;
  beam.angles[ray] = fate != Fate::sky ? 0 : impact < 0 ? -angle : angle;
}

// What to trace, in whichever spacetime.
struct Picture {
  const Scene& scene;
  const Tables& tables;
  const Maps& maps;
};

template <class Spacetime>
void queue(const Spacetime& spacetime, int max_steps, const Picture& picture, cudaStream_t stream) {
  const Scene& scene = picture.scene;
  const std::int64_t tiles =
      scene.frames * ceil_div(scene.width, tile_width) * ceil_div(scene.height, tile_height);
  launch(trace_pixels<Spacetime>, {tiles, threads}, stream, spacetime, scene, picture.tables,
         max_steps, picture.maps);
}

template <class Spacetime>
void queue(const Spacetime& spacetime, int max_steps, const Beam& beam, cudaStream_t stream) {
  launch(deflect_beam<Spacetime>, {ceil_div(beam.rays, threads), threads}, stream, spacetime,
         max_steps, beam);
}

}  // namespace reprise::gpu::geodesic_kernels
