// The loops of follow.hpp, in lanes.
#include "reference/geodesic/simd.hpp"

#include <stdexcept>
#include <vector>

#include "reference/geodesic/follow.hpp"
#include "reference/geodesic/generic_path.hpp"
#include "reference/geodesic/separated_lanes.hpp"
#include "reference/geodesic/shading.hpp"

namespace reprise::geodesic {
namespace lanes {
namespace {

// Which ray each lane has. Once none is left, a lane repeats its last, so that its numbers stay
// finite.
class Queue {
 public:
  explicit Queue(std::int64_t rays) : rays_(rays), unfinished_(rays) {}

  bool is_done() const { return unfinished_ == 0; }
  bool is_repeat(int lane) const { return !is_new_[lane]; }
  std::int64_t ray(int lane) const { return ray_[lane]; }

  std::int64_t refill(int lane) {
    unfinished_ -= is_new_[lane] ? 1 : 0;
    is_new_[lane] = next_ < rays_;
    if (is_new_[lane]) ray_[lane] = next_++;
    return ray_[lane];
  }

 private:
  std::int64_t rays_;
  std::int64_t unfinished_;
  std::int64_t next_ = 0;
  std::array<std::int64_t, width> ray_{};
  std::array<bool, width> is_new_{};
};

// Where f takes the value `level`, in the lanes in which it passes that between 0 and `end`. The
// others get `end`. Newton's steps, or halvings where they would leave the bracket.
template <class Function>
Real root_before(Real end, Mask seeks, Real first, Real last, double level, const Function& f) {
  constexpr double last_newton_step = 1e-8;  // Of `end`. The error is then about its square.
  constexpr int most_steps = 50;
  const Real sign = first > level ? all(1) : all(-1);
  Real low{};
  Real high = end;
  Real s = seeks ? end * min(max((first - level) / (first - last), Real{}), all(1)) : end;
  for (int step = 0; step < most_steps && any(seeks); ++step) {
    const Sloped here = f(s);
    const Mask is_before = sign * (here.value - level) > 0;
    low = is_before ? s : low;
    high = is_before ? high : s;
    const Real change = (level - here.value) / here.slope;
    const Real next = s + change;
    const Mask is_inside = (next >= low) & (next <= high);
    s = seeks ? (is_inside ? next : 0.5 * (low + high)) : s;
    seeks &= ~(is_inside & (abs(change) <= last_newton_step * end));
  }
  return s;
}

// Cuts the steps short where they climb to 1 / `sky_u`, and says which do.
Mask stop_at_sky(const SeparatedPaths& paths, double sky_u, Real& length) {
  const auto u_at = [&](Real s) { return paths.u_at(s); };
  const Real last = u_at(length).value;
  const Mask arrives = last <= sky_u;
  if (any(arrives)) length = root_before(length, arrives, paths.u(), last, sky_u, u_at);
  return arrives;
}

Mask stop_at_disc(const SeparatedPaths& paths, const Disc& disc, Real& length) {
  const auto cos_at = [&](Real s) { return paths.cos_at(s); };
  const Real last = cos_at(length).value;
  const Mask crosses = (paths.cos() != 0) & (paths.cos() * last <= 0);
  if (!any(crosses)) return crosses;
  const Real crossing = root_before(length, crosses, paths.cos(), last, 0, cos_at);
  const Real u = paths.u_at(crossing).value;
  const Mask hits = crosses & (u * disc.inner <= 1) & (u * disc.outer >= 1);
  length = hits ? crossing : length;
  return hits;
}

// The position of pose_at.
Vecs centres_at(const Scene& scene, const Tables& tables, int sphere, Real t) {
  const Timeline& timeline = scene.timeline;
  const Real unbounded = (t - timeline.start) / timeline.spacing;
  const Real place =
      ((unbounded >= 0) & (unbounded < static_cast<double>(timeline.poses - 1))) ? unbounded : 0;
  Vecs early, late, early_velocity, late_velocity;
  Real whole{};
#pragma GCC unroll 8
  for (int lane = 0; lane < width; ++lane) {
    const auto index = static_cast<std::int64_t>(place[lane]);
    const Pose* poses = tables.worldlines + sphere * timeline.poses + index;
    whole[lane] = static_cast<double>(index);
    early.set(lane, poses[0].position);
    early_velocity.set(lane, poses[0].velocity);
    late.set(lane, poses[1].position);
    late_velocity.set(lane, poses[1].velocity);
  }
  const Real w = place - whole;
  return early + w * w * (3 - 2 * w) * (late - early) +
         w * (1 - w) * timeline.spacing * ((1 - w) * early_velocity - w * late_velocity);
}

// As Surroundings.
struct Neighbours {
  Real longest_delay = all(infinity);
  Mask near_spheres{};
};

Neighbours survey(const Scene& scene, const Tables& tables, const Photons& photons, Mask looks) {
  Neighbours around;
  for (int sphere = 0; sphere < scene.sphere_count; ++sphere) {
    const double radius = scene.spheres[sphere].radius;
    const Real clearance =
        length(photons.r * photons.n - centres_at(scene, tables, sphere, photons.t)) - radius;
    around.longest_delay = min(around.longest_delay, max(clearance, all(radius)) * (1.0 / 3));
    around.near_spheres |= looks & (clearance < radius) & (std::int64_t{1} << sphere);
  }
  around.longest_delay = looks ? around.longest_delay : all(infinity);
  return around;
}

// Few steps come near a sphere, so those are tried one by one, as a path of follow.hpp.
struct OneLane {
  Particle at(double s) const { return paths.at(all(s))[lane]; }

  const SeparatedPaths& paths;
  int lane;
};

void stop_at_spheres(const SeparatedPaths& paths, const Scene& scene, const Tables& tables,
                     Mask near_spheres, Real& length, Mask& fates) {
  for_each_lane(near_spheres != 0, [&](int lane) {
    for (int sphere = 0; sphere < scene.sphere_count; ++sphere) {
      if ((near_spheres[lane] >> sphere & 1) == 0) continue;
      if (const auto s = entry(scene, tables, sphere, OneLane{paths, lane}, length[lane])) {
        length[lane] = *s;
        fates[lane] = Fate::first_sphere + sphere;
      }
    }
  });
}

// One step of each ray. The fate is `unfinished` for one that goes on.
Mask step_through(const Scene& scene, const Tables& tables, SeparatedPaths& paths) {
  const Mask has_left = ~paths.falls() & (paths.u() * scene.reach < 1);
  const auto fate = [](Fate value) { return Mask{} + std::int64_t{value}; };
  const Neighbours around =
      scene.sphere_count > 0 ? survey(scene, tables, paths.photons(), ~has_left) : Neighbours{};
  Real length = paths.propose(around.longest_delay);
  Mask fates =
      stop_at_sky(paths, 1 / scene.sky.radius, length) ? fate(Fate::sky) : fate(Fate::unfinished);
  if (scene.disc.outer > 0)
    fates = stop_at_disc(paths, scene.disc, length) ? fate(Fate::disc) : fates;
  stop_at_spheres(paths, scene, tables, around.near_spheres, length, fates);

  paths.advance(length);
  const Mask is_captured = paths.falls() & (paths.u() * scene.capture_radius > 1);
  return is_captured ? fate(Fate::captured) : fates;
}

void set_angles(std::span<const Vecs> directions, std::span<Hit> hits) {
  for (std::size_t first = 0; first < hits.size(); first += width) {
    const Vecs& d = directions[first / width];
    const Real theta = atan2(sqrt(d.x * d.x + d.y * d.y), d.z);
    const Real phi = atan2(d.y, d.x);
    for (std::size_t i = first; i < std::min(first + width, hits.size()); ++i) {
      hits[i].theta = theta[i - first];
      hits[i].phi = phi[i - first];
    }
  }
}

void follow(const Metric& metric, const Scene& scene, const Tables& tables, int max_steps,
            std::span<const Particle> starts, std::span<Hit> hits, SeparatedPaths paths) {
  Queue queue(std::ssize(starts));
  std::vector<Vecs> directions((hits.size() + width - 1) / width);
  Mask steps{};
  for (Mask ends = ~Mask{}; !queue.is_done();) {
    for_each_lane(ends, [&](int lane) { paths.start(lane, starts[queue.refill(lane)]); });
    steps = (steps & ~ends) + 1;
    const Mask fates = step_through(scene, tables, paths);
    ends = (fates != std::int64_t{Fate::unfinished}) | (steps >= max_steps) | ~(paths.u() > 0);
    if (!any(ends)) continue;
    const Photons photons = paths.photons();
    for_each_lane(ends, [&](int lane) {
      if (queue.is_repeat(lane)) return;
      const std::int64_t ray = queue.ray(lane);
      const auto fate = static_cast<std::uint8_t>(fates[lane]);
      Source source{{fate}};
      if (fate != Fate::captured && fate != Fate::unfinished)
        source = source_of(metric, scene, tables, photons[lane], fate, starts[ray].t);
      hits[ray] = source.hit;
      hits[ray].steps = static_cast<int>(steps[lane]);
      directions[ray / width].set(static_cast<int>(ray % width), source.direction);
    });
  }
  set_angles(directions, hits);
}

void follow_past(double capture_radius, int max_steps, std::span<const Particle> starts,
                 std::span<Deflection> deflections, SeparatedPaths paths) {
  constexpr double whole_turn = 2 * std::numbers::pi;
  Queue queue(std::ssize(starts));
  Mask steps{};
  Real turned{};
  Vecs before;
  for (Mask ends = ~Mask{}; !queue.is_done();) {
    for_each_lane(ends, [&](int lane) {
      const Particle& start = starts[queue.refill(lane)];
      paths.start(lane, start);
      before.set(lane, momentum_of(start));
    });
    steps = (steps & ~ends) + 1;
    turned = ends ? Real{} : turned;

    Real length = paths.propose(all(infinity));
    const Real dragged = paths.dragged();
    const Mask escapes = stop_at_sky(paths, 0, length);
    paths.advance(length);
    const Photons photons = paths.photons();
    const Vecs after = photons.p_r * photons.n + paths.u() * cross(photons.j, photons.n);
    const Real seen = atan2(cross(after, before).z, dot(after, before));
    turned +=
        seen - whole_turn * nearest_whole((seen - dragged + paths.dragged()) * (1 / whole_turn));
    before = after;

    const Mask is_captured = paths.falls() & (paths.u() * capture_radius > 1);
    ends = is_captured | escapes | (steps >= max_steps);
    for_each_lane(ends, [&](int lane) {
      const std::int64_t ray = queue.ray(lane);
      const double angle = starts[ray].j.z < 0 ? -turned[lane] : turned[lane];
      deflections[ray] = is_captured[lane] != 0 ? Deflection{Fate::captured}
                         : escapes[lane] != 0   ? Deflection{Fate::sky, angle}
                                                : Deflection{Fate::unfinished};
    });
  }
}

SeparatedPaths paths_for(const Metric& metric, const Integrator& integrator, double timed_within) {
  if (integrator.method != Method::separated)
    throw std::invalid_argument("lanes take only the separated equations");
  return {as_kerr_newman(metric).value(), integrator.tolerance, timed_within};
}

}  // namespace
}  // namespace lanes

void render_in_lanes(const Metric& metric, const Scene& scene, const Tables& tables,
                     const Integrator& integrator, const Maps& maps, std::span<std::uint8_t> image,
                     std::span<const std::int64_t> pixels) {
  std::vector<Particle> starts;
  starts.reserve(pixels.size());
  for (const std::int64_t pixel : pixels)
    starts.push_back(photon_at(metric, scene, tables.cameras, pixel));
  std::vector<Hit> hits(pixels.size());
  lanes::follow(metric, scene, tables, integrator.max_steps, starts, hits,
                lanes::paths_for(metric, integrator, scene.keeps_time ? scene.reach : 0));
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    maps.store(pixels[i], hits[i]);
    std::ranges::copy(shade(scene, tables, hits[i]), &image[3 * pixels[i]]);
  }
}

void deflect_in_lanes(const Rays& rays, const Metric& metric, const Integrator& integrator,
                      double capture_radius, std::span<const std::int64_t> chosen) {
  std::vector<Particle> starts;
  starts.reserve(chosen.size());
  for (const std::int64_t ray : chosen)
    starts.push_back(photon_from_afar(metric, integrator, rays.impacts[ray]));
  std::vector<Deflection> found(chosen.size());
  lanes::follow_past(capture_radius, integrator.max_steps, starts, found,
                     lanes::paths_for(metric, integrator, 0));
  for (std::size_t i = 0; i < chosen.size(); ++i) rays.store(chosen[i], found[i]);
}

}  // namespace reprise::geodesic
