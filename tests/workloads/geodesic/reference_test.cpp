#include <gtest/gtest.h>

#include <numbers>

#include "reference/geodesic/accuracy.hpp"
#include "reference/geodesic/camera.hpp"
#include "reference/geodesic/hamiltonian.hpp"
#include "reference/geodesic/observer.hpp"
#include "reference/geodesic/picture.hpp"
#include "reference/geodesic/spheres.hpp"
#include "reference/geodesic/tracer.hpp"
#include "reference/geodesic/worldline.hpp"
#include "tests/support/oracles.hpp"

namespace reprise::test {
namespace {

using namespace geodesic;
using std::numbers::pi;

const Integrator adaptive{Method::adaptive, 1e-13};
const Integrator separated{Method::separated, 1e-14};
const Integrator fixed{Method::fixed, 1e-12, 0.004};

// One ray, in the oracles' convention.
struct Sight {
  Sight(const Metric& given, double r, double degrees, double x, double y) : metric(given) {
    const double sin = std::sin(degrees * pi / 180);
    const double cos = std::cos(degrees * pi / 180);
    const Vec e_r{sin, 0, cos};
    const Vec look = Vec{0, x, 0} - e_r - y * Vec{cos, 0, -sin};
    camera = {.position = r * e_r, .forward = 1 / length(look) * look};
  }

  Hit trace(const Integrator& integrator) {
    bound_scene(metric, poses, scene);
    return geodesic::trace(metric, scene, {&camera, poses.data()}, integrator, 0);
  }

  Metric metric;
  Camera camera;
  Scene scene;
  std::vector<Pose> poses;
};

Metric metric_of(const harness::Json& parameters) {
  if (!parameters.contains("Q")) return Kerr{parameters["a"]};
  if (parameters["a"] == 0) return ReissnerNordstrom{parameters["Q"]};
  return KerrNewman{parameters["a"], parameters["Q"]};
}

double turn_between(double a, double b) {
  return std::abs(std::remainder(a - b, 2 * pi));
}

TEST(Geodesic, TheLibraryAloneMakesAPictureOfTheShadow) {
  const Metric metric = Schwarzschild{};
  const Camera camera = place_camera(metric, {}, 0);
  Scene scene{.width = 18, .height = 18, .sky = {.panorama_width = 36, .panorama_height = 18}};
  bound_scene(metric, {}, scene);
  std::vector<std::uint8_t> panorama(18 * 36 * 3), fates(18 * 18), rays(18 * 18 * 3),
      pixels(9 * 9 * 3);
  paint_grid({panorama, {18, 36, 3}});
  std::vector<std::int32_t> steps(fates.size());
  std::vector<double> theta(fates.size()), phi = theta, radius = theta, redshift = theta;
  const Tables tables{.cameras = &camera, .panorama = panorama.data()};
  const Maps maps{fates.data(), steps.data(),  theta.data(),
                  phi.data(),   radius.data(), redshift.data()};

  reference::trace_rays(metric, scene, tables, Accuracy().of(Method::separated), maps);
  reference::shade_rays(scene, tables, maps, rays);
  average_rays({rays, {18, 18, 3}}, {pixels, {9, 9, 3}});
  EXPECT_EQ(fates[9 * 18 + 9], Fate::captured);
  EXPECT_EQ(pixels[3 * (4 * 9 + 4)], 0);
  EXPECT_EQ(fates[0], Fate::sky);
  EXPECT_GT(pixels[0], 0);
  EXPECT_THROW(reference::shade_rays(scene, tables, maps, pixels), std::invalid_argument);
}

TEST(Geodesic, CharacteristicRadii) {
  for (const auto& entry : oracles("geodesic", "characteristic_radii")) {
    const Metric metric = metric_of(entry["parameters"]);
    const auto& known = entry["values"];
    EXPECT_NEAR(horizon(metric), known["horizon"], 1e-14);
    for (const Sense sense : {prograde, retrograde}) {
      const std::string name = sense == prograde ? "prograde" : "retrograde";
      EXPECT_NEAR(photon_orbit(metric, sense), known["photon_orbit_" + name], 1e-11);
      EXPECT_NEAR(critical_impact(metric, sense), known["critical_b_" + name], 1e-10);
      EXPECT_NEAR(innermost_stable_orbit(metric, sense), known["isco_" + name], 1e-6);
    }
  }
}

TEST(Geodesic, AChargedHoleHasItsKnownRadii) {
  for (const double q : {0.0, 0.5, 0.8, 1.0}) {
    const double r = (3 + std::sqrt(9 - 8 * q * q)) / 2;
    EXPECT_NEAR(photon_orbit(ReissnerNordstrom{q}, prograde), r, 1e-12);
    EXPECT_NEAR(critical_impact(ReissnerNordstrom{q}, prograde),
                r * r / std::sqrt(r * r - 2 * r + q * q), 1e-11);
  }
  EXPECT_NEAR(innermost_stable_orbit(ReissnerNordstrom{1}, prograde), 4, 1e-6);
}

TEST(Geodesic, AnExtremalHoleHasItsKnownLimits) {
  const Metric metric = KerrNewman{0.6, 0.8};
  EXPECT_EQ(horizon(metric), 1);
  EXPECT_NEAR(photon_orbit(metric, retrograde), 3.2, 1e-12);
  EXPECT_FALSE(orbits_reach_horizon(metric, retrograde));
  EXPECT_TRUE(orbits_reach_horizon(metric, prograde));
  EXPECT_NEAR(critical_impact(metric, prograde), 0.6 + 1 / 0.6, 1e-4);
  EXPECT_NEAR(innermost_stable_orbit(metric, prograde), 1.4135165, 1e-6);
  EXPECT_NEAR(photon_orbit(KerrNewman{0.28, 0.96}, prograde), 2 - 2 * 0.28, 1e-12);
  EXPECT_NEAR(innermost_stable_orbit(Kerr{1}, prograde), 1 + least_height, 2e-6);
  EXPECT_NEAR(innermost_stable_orbit(Kerr{1}, retrograde), 9, 1e-6);
  EXPECT_FALSE(orbits_reach_horizon(Kerr{0.9999}, prograde));
  EXPECT_THROW(innermost_photon_orbit(KerrNewman{0.6, 0.800001}), std::invalid_argument);
}

TEST(Geodesic, ChargedDeflections) {
  for (const auto& entry : oracles("geodesic", "charged_deflection")) {
    const Metric metric = metric_of(entry["parameters"]);
    for (int i = 0; const double b : entry["parameters"]["b"]) {
      const double known = entry["values"][i++];
      EXPECT_NEAR(deflection_by_quadrature(metric, b).angle, known, 1e-10) << b;
      for (const Integrator& integrator : {adaptive, separated})
        EXPECT_NEAR(deflect(metric, integrator, innermost_photon_orbit(metric), b).angle, known,
                    2e-8)
            << b;
    }
  }
}

TEST(Geodesic, SchwarzschildDeflections) {
  const auto entry = oracles("geodesic", "schwarzschild_deflection")[0];
  for (int i = 0; const double b : entry["parameters"]["b"]) {
    const double known = entry["values"][i++]["deflection_rad"];
    EXPECT_NEAR(deflection_by_quadrature(Schwarzschild{}, b).angle, known, 1e-11) << b;
    for (const Integrator& integrator : {adaptive, separated, fixed})
      EXPECT_NEAR(deflect(Schwarzschild{}, integrator, 3, b).angle, known, 2e-8) << b;
  }
}

TEST(Geodesic, WeakDeflectionsHaveTheirSecondOrderTerms) {
  const double b = 1e4;
  const auto second_order = [&](const Metric& metric, double impact) {
    return (deflect(metric, adaptive, 1.5, impact).angle - 4 / b) * b * b;
  };
  EXPECT_NEAR(second_order(ReissnerNordstrom{0.8}, b), 3 * pi / 4 * (5 - 0.64), 0.01);
  EXPECT_NEAR(second_order(Kerr{0.9}, b), 15 * pi / 4 - 3.6, 0.01);
  EXPECT_NEAR(second_order(Kerr{0.9}, -b), 15 * pi / 4 + 3.6, 0.01);
}

TEST(Geodesic, TheShadowsEdge) {
  constexpr double r = 1e6;
  for (const auto& entry : oracles("geodesic", "shadow_edge")) {
    const auto& given = entry["parameters"];
    for (const auto& point : entry["values"]) {
      for (const double scale : {1 + 1e-5, 1 - 1e-5}) {
        Sight sight(metric_of(given), r, given["inclination_deg"],
                    scale * point["alpha"].get<double>() / r,
                    scale * point["beta"].get<double>() / r);
        for (const Integrator& integrator : {Integrator{Method::adaptive, 1e-10}, separated})
          EXPECT_EQ(sight.trace(integrator).fate, scale > 1 ? Fate::sky : Fate::captured) << point;
      }
    }
  }
}

void expect_known_ray(Sight sight, const Integrator& integrator, const harness::Json& known) {
  SCOPED_TRACE(known.dump());
  const Hit end = sight.trace(integrator);
  ASSERT_EQ(end.fate, known["escapes"] ? Fate::sky : Fate::captured);
  if (end.fate == Fate::sky) {
    EXPECT_NEAR(end.theta, known["theta"], 1e-8);
    EXPECT_LT(turn_between(end.phi, known["phi_unwrapped"]), 1e-8);
    EXPECT_NEAR(-end.delay, known["t"], 2e-6);
  }
  for (const auto& crossing : known["equator_crossings"]) {
    const double r = crossing["r"];
    sight.scene.disc = {0.99 * r, 1.01 * r};
    const Hit hit = sight.trace(integrator);
    ASSERT_EQ(hit.fate, Fate::disc);
    EXPECT_NEAR(hit.radius / r, 1, 1e-7);
    EXPECT_NEAR(-hit.delay / crossing["t"].get<double>(), 1, 1e-7);
    EXPECT_LT(turn_between(hit.phi, crossing["phi_unwrapped"]), 1e-8);
    if (!crossing.contains("g_prograde_kepler")) continue;
    EXPECT_NEAR(hit.redshift, crossing["g_prograde_kepler"], 1e-8);
  }
}

TEST(Geodesic, CameraRays) {
  for (const auto& entry : oracles("geodesic", "camera_rays")) {
    const auto& given = entry["parameters"];
    const double a = given["a"];
    for (int i = 0; const auto& known : entry["values"]) {
      const auto& xy = given["xy"][i++];
      Sight sight(Kerr{a}, given["r"], given["theta_deg"], xy[0], xy[1]);
      sight.scene.sky.radius = given["r_escape"];
      sight.scene.keeps_time = true;
      const Particle p = photon_at(sight.metric, sight.scene, &sight.camera, 0);
      EXPECT_NEAR(p.energy, known["E_over_E_camera"], 1e-13);
      EXPECT_NEAR(p.j.z / p.energy, known["L_over_E"], 1e-12);
      EXPECT_NEAR((p.j.x * p.j.x + p.j.y * p.j.y) / (p.energy * p.energy) - a * a * p.n.z * p.n.z,
                  known["Q_over_E2"], 1e-11);
      for (const Integrator& integrator : {adaptive, separated, fixed})
        expect_known_ray(sight, integrator, known);
    }
  }
}

TEST(Geodesic, FixedStepsConvergeAtOrderFour) {
  Sight sight(Kerr{0.9}, 30, 75, 0.3, 0.1);
  const double exact = sight.trace(separated).phi;
  const auto error = [&](double step) {
    return turn_between(sight.trace({Method::fixed, 1e-14, step}).phi, exact);
  };
  EXPECT_NEAR(std::log2(error(0.04) / error(0.02)), 4, 0.15);
  EXPECT_NEAR(std::log2(error(0.02) / error(0.01)), 4, 0.15);
}

TEST(Geodesic, ConservedQuantitiesDriftOnlyAsTheStepsAllow) {
  Sight sight(Kerr{0.9}, 30, 75, -0.12, 0.05);
  bound_scene(sight.metric, {}, sight.scene);
  const Drift fine = drift(sight.metric, sight.scene, {&sight.camera}, adaptive, 0);
  const Drift coarse =
      drift(sight.metric, sight.scene, {&sight.camera}, {Method::fixed, 1e-12, 0.2}, 0);
  EXPECT_LT(fine.hamiltonian + fine.carter, 1e-11);
  EXPECT_GT(coarse.hamiltonian, 1e-8);
  EXPECT_GT(coarse.carter, 1e-8);
}

TEST(Geodesic, NothingJumpsAsARayPassesOverThePole) {
  for (const double inclination : {0.0, 20.0, 180.0}) {
    const auto azimuth = [&](double x, const Integrator& integrator) {
      return Sight(Kerr{0.9}, 30, inclination, x, 0.3).trace(integrator).phi;
    };
    const double through = azimuth(0, separated);
    const double slope =
        std::remainder(azimuth(1e-4, separated) - azimuth(-1e-4, separated), 2 * pi) / 2e-4;
    for (const double x : {0.0, 1e-15, -1e-12, 1e-9, -1e-7, 1e-6}) {
      for (const Integrator& integrator : {adaptive, separated, fixed})
        EXPECT_LT(turn_between(azimuth(x, integrator), through + slope * x), 1e-8) << x;
    }
  }
}

TEST(Geodesic, FreeFallWithACircularOrbitsVelocityStaysOnIt) {
  const Metric metric = Kerr{0.9};
  const Timeline timeline = timeline_for(0, 100, 30);
  for (const Sense sense : {prograde, retrograde}) {
    const double rate = circular_orbit(metric, 10, sense).rate;
    EXPECT_NEAR(rate, 1 / (static_cast<int>(sense) * std::pow(10, 1.5) + 0.9), 1e-14);
    std::vector<Pose> circling(timeline.poses), falling(timeline.poses);
    tabulate_orbit(metric, 10, 0, sense, 1, timeline, circling);
    tabulate_free_fall(metric, {10, 0, 0},
                       LocalFrame(metric, {10, 0, 0}).velocity_of_circling(rate), 1, timeline,
                       falling);
    for (const double t : {-300.1, 0.0, 77.7}) {
      const Vec exact{10 * std::cos(rate * t), 10 * std::sin(rate * t), 0};
      for (const Pose* poses : {circling.data(), falling.data()})
        EXPECT_LT(
            length(pose_at({.timeline = timeline}, {.worldlines = poses}, 0, t).position - exact),
            1e-8);
    }
  }
}

TEST(Geodesic, ASphereFromRestFallsAlongTheCycloidAndVanishes) {
  const Timeline timeline = timeline_for(0, 100, 30);
  std::vector<Pose> poses(timeline.poses);
  tabulate_free_fall(Schwarzschild{}, {0, 0, 10}, {}, 0.5, timeline, poses);
  const auto at = [&](double t) {
    return pose_at({.timeline = timeline}, {.worldlines = poses.data()}, 0, t);
  };
  for (const double eta : {0.5, 1.5, 2.0}) {
    const double tan = std::tan(eta / 2);
    const double t = 2 * std::log((2 + tan) / (2 - tan)) + 4 * (eta + 2.5 * (eta + std::sin(eta)));
    EXPECT_NEAR(at(t).position.z, 5 * (1 + std::cos(eta)), 1e-7);
    EXPECT_NEAR(at(-t).position.z, at(t).position.z, 1e-9);
  }
  EXPECT_EQ(at(90).size, 0);
}

// A ray of the oracles crosses the plane at this place and time. An orbiting sphere that is there
// then, and not when the light arrives, is what it comes from.
TEST(Geodesic, ASphereIsSeenWhereItWasWhenItsLightLeft) {
  const auto crossing = oracles("geodesic", "camera_rays")[1]["values"][0]["equator_crossings"][0];
  Sight sight(Kerr{0.9}, 30, 75, 0.3, 0.1);
  const double r = crossing["r"];
  const double t = crossing["t"];
  const double phi = crossing["phi_unwrapped"];
  constexpr double radius = 0.01;
  sight.scene = {.sphere_count = 1,
                 .spheres = {{radius}},
                 .timeline = timeline_for(0, 0, 30),
                 .keeps_time = true};
  sight.poses.resize(sight.scene.timeline.poses);
  const double rate = circular_orbit(sight.metric, r, prograde).rate;
  for (const Integrator& integrator : {adaptive, separated, fixed}) {
    tabulate_orbit(sight.metric, r, phi - rate * t, prograde, radius, sight.scene.timeline,
                   sight.poses);
    const Hit hit = sight.trace(integrator);
    ASSERT_EQ(hit.fate, Fate::first_sphere);
    EXPECT_NEAR(hit.delay, -t, 2 * radius);
    EXPECT_NEAR(hit.redshift, crossing["g_prograde_kepler"], radius / r);
    tabulate_orbit(sight.metric, r, phi, prograde, radius, sight.scene.timeline, sight.poses);
    EXPECT_EQ(sight.trace(integrator).fate, Fate::sky);
  }
}

}  // namespace
}  // namespace reprise::test
