#include "reference/geodesic/simd.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "reference/geodesic/accuracy.hpp"
#include "reference/geodesic/camera.hpp"
#include "reference/geodesic/comparison.hpp"
#include "reference/geodesic/orbits.hpp"
#include "reference/geodesic/tracer.hpp"
#include "reference/geodesic/worldline.hpp"
#include "reference/support/threads.hpp"

namespace reprise::test {
namespace {

using namespace geodesic;

const Integrator series = Accuracy().of(Method::separated);

struct Film {
  explicit Film(std::int64_t rays)
      : fates(rays), image(3 * rays), steps(rays), values(5 * rays), all(rays) {
    std::iota(all.begin(), all.end(), 0);
  }
  Maps maps() {
    const auto map = [&](int k) { return &values[k * fates.size()]; };
    return {fates.data(), steps.data(), map(0), map(1), map(2), map(3), map(4)};
  }
  Selection rays() const { return {std::ssize(all), std::identity()}; }
  bool operator==(const Film&) const = default;

  std::vector<std::uint8_t> fates, image;
  std::vector<std::int32_t> steps;
  std::vector<double> values;
  std::vector<std::int64_t> all;
};

// A hole with a disc and a sphere.
struct Stage {
  Stage() : poses(scene.timeline.poses) {
    scene.spheres[0] = {2, 6500, {1, 1, 1}};
    tabulate_orbit(metric, 9, 1, prograde, 2, scene.timeline, poses);
    bound_scene(metric, poses, scene);
  }
  Tables tables() const { return {&camera, poses.data()}; }
  Film in_lanes(std::span<const std::int64_t> order = {}) const {
    Film film(scene.pixels());
    render_in_lanes(metric, scene, tables(), series, film.maps(), film.image,
                    order.empty() ? film.all : order);
    return film;
  }

  Metric metric = KerrNewman{0.8, 0.5};
  Camera camera = place_camera(metric, {.fov = 50, .aspect = 0.5}, 0);
  Scene scene{.width = 23,
              .height = 13,
              .disc = {3, 7, 4500},
              .sphere_count = 1,
              .timeline = timeline_for(0, 0, 30),
              .keeps_time = true};
  std::vector<Pose> poses;
};

TEST(GeodesicLanes, TheyFindWhatTheScalarTracerFindsInAnyOrder) {
  const Stage stage;
  Film film = stage.in_lanes();
  for (const Fate fate : {Fate::sky, Fate::captured, Fate::disc, Fate::first_sphere})
    EXPECT_GT(take_census(stage.scene, film.maps(), film.rays()).fates[fate], 0);
  const auto scalar = [&](std::int64_t pixel) {
    return trace(stage.metric, stage.scene, stage.tables(), series, pixel);
  };
  EXPECT_TRUE(compare_rays(stage.scene, film.maps(), scalar, film.rays(), 1e-9).suspects.empty());

  std::vector<std::int64_t> order = film.all;
  for (std::int64_t& pixel : order) pixel = pixel * 100 % std::ssize(order);
  EXPECT_TRUE(stage.in_lanes(order) == film);
}

TEST(GeodesicLanes, TheirDeflectionsAreTheIntegrals) {
  const std::vector<double> impacts{-50, -7, -3, 0, 2, 3, 4, 9, 30, 1e3, 1e5};
  Film film(std::ssize(impacts));
  const Rays rays{impacts, film.fates, std::span(film.values).first(impacts.size())};
  EXPECT_THROW(deflect_in_lanes(rays, Kerr{}, {Method::adaptive}, 2, film.all),
               std::invalid_argument);
  for (const Metric& metric : std::array<Metric, 2>{Kerr{0.9}, KerrNewman{0.8, 0.5}}) {
    deflect_in_lanes(rays, metric, {Method::separated, 1e-13}, innermost_photon_orbit(metric),
                     film.all);
    for (const std::int64_t ray : film.all) {
      const Deflection exact = deflection_by_quadrature(metric, impacts[ray]);
      EXPECT_EQ(rays.fates[ray], exact.fate);
      EXPECT_NEAR(rays.angles[ray], exact.angle, 1e-9);
    }
  }
}

TEST(GeodesicThreads, APictureHasTheSameBitsOnThree) {
  const Stage stage;
  const auto on = [&](int count) {
    const Threads threads(count);
    Film film(stage.scene.pixels());
    reference::trace_rays(stage.metric, stage.scene, stage.tables(), series, film.maps());
    reference::shade_rays(stage.scene, stage.tables(), film.maps(), film.image);
    EXPECT_TRUE(threads.found_parts());
    return film;
  };
  EXPECT_TRUE(on(3) == on(1));
}

TEST(GeodesicComparison, OneWrongRayOrColourIsFound) {
  const Stage stage;
  Film film = stage.in_lanes();
  const auto worst_ray = [&] {
    return arbitrate(stage.metric, stage.scene, stage.tables(),
                     Accuracy().strict(Method::separated), film.maps(), film.rays(), 1e-7);
  };
  const auto worst_colour = [&] {
    return compare_colours(stage.scene, stage.tables(), film.maps(), film.image, film.rays(), 0.75);
  };
  EXPECT_LT(worst_ray().error, 1);
  EXPECT_LE(worst_colour().error, 0.5);
  film.maps().phi[7] += 1e-4;
  film.image[3 * 5] ^= 1;
  EXPECT_GT(worst_ray().error, suspect_factor);
  EXPECT_EQ(worst_ray().pixel, 7);
  EXPECT_EQ(worst_colour().pixel, 5);
}

}  // namespace
}  // namespace reprise::test
