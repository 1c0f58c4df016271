#include <gtest/gtest.h>

#include <numbers>

#include "reference/support/splitmix.hpp"
#include "reference/xray/mixing.hpp"
#include "reference/xray/projector.hpp"
#include "reference/xray/refraction.hpp"
#include "tests/workloads/xray/shapes.hpp"

namespace reprise::test {
namespace {

using namespace xray;

Scene scene_of(std::initializer_list<Corners> parts) {
  Scene scene;
  for (const Corners& corners : parts) scene.add(repair(corners).mesh);
  return scene;
}

Corners reversed(Corners corners) {
  std::ranges::reverse(corners);
  return corners;
}

Corners operator+(Corners first, const Corners& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

TEST(Xray, SnellsLawHoldsToTheLastDigits) {
  for (const auto [delta, degrees, turn] : {std::array{1e-6, 45.0, 1.0000015000026668e-06},
                                            std::array{2.5e-7, 80.0, 1.4178265096562347e-06},
                                            std::array{-0.5, 30.0, -0.18376186614417694}}) {
    const double angle = degrees * std::numbers::pi / 180;
    const Vec in{std::sin(angle), 0, std::cos(angle)};
    for (const double side : {1, -1}) {
      const Vec out = bend(in, {0, 0, side}, 0, delta).direction;
      EXPECT_NEAR(std::asin(cross(in, out)[1]), turn, 1e-15);
    }
  }
}

TEST(Xray, AGrazingRayIsReflected) {
  const auto bent = [](double grazing) {
    return bend({std::cos(grazing), 0, -std::sin(grazing)}, {0, 0, 1}, 0, 2e-6);
  };
  EXPECT_TRUE(bent(1.99e-3).is_reflected);  // The critical angle is sqrt(2 delta).
  EXPECT_DOUBLE_EQ(bent(1.99e-3).direction[2], std::sin(1.99e-3));
  EXPECT_FALSE(bent(2.01e-3).is_reflected);
}

TEST(Xray, RaysAimedAtVerticesAndEdgesNeverLeakAndTheTreeMissesNothing) {
  const Scene scene = scene_of({corners_of(torus(7))});
  const Bvh tree = build_bvh(scene);
  const Bvh flat = build_bvh(scene, 1000);
  const SplitMix stream(3);
  std::uint64_t draw = 0;
  for (const Face& face : scene.mesh.faces) {
    const auto [a, b, c] = scene.mesh.corners(face);
    const Vec random{stream.normal(draw++), stream.normal(draw++), stream.normal(draw++)};
    for (const Vec target : {a, 0.5 * (a + b)}) {
      for (const Vec direction : {random, Vec{1, 0, 0}, b - a, c - a}) {
        const Ray ray{target, unit(direction)};
        EXPECT_NEAR(Tracer(tree, scene.mesh.vertices.data()).chord(0, ray),
                    Tracer(flat, scene.mesh.vertices.data()).chord(0, ray), 1e-12);
      }
    }
  }
}

TEST(Xray, ATreeOfNestedScalesOrEqualFacesStaysShallow) {
  Mesh mesh;
  for (int i = 0; i < 300; ++i) {
    const double x = std::pow(20, -std::min(i, 200));
    mesh.vertices.insert(mesh.vertices.end(), {{x, 0, 0}, {0, x, 0}, {0, 0, x}});
    mesh.faces.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  Scene scene;
  scene.add(mesh);
  const Bvh bvh = build_bvh(scene);
  std::vector<int> depths(bvh.nodes.size());
  for (std::size_t i = 0; i < depths.size(); ++i) {
    if (const Node& node = bvh.nodes[i]; node.faces == 0)
      depths[node.first] = depths[node.first + 1] = depths[i] + 1;
  }
  EXPECT_LT(std::ranges::max(depths), max_bvh_depth - 1);
  EXPECT_EQ(bvh.faces.size(), 300U);
}

TEST(Xray, ARayLandsOnItsOwnPixel) {
  Scan scan{.rows = 5, .cols = 9, .views = {{{3, -50, 1}, {1, 40, 2}, {4, 1, 0}, {0.5, 0, -3}}}};
  for (const double radius : {0, 30, 90}) {
    scan.radius = radius;
    const Shot shot(scan, 0, {.col = 0.25, .row = -0.125, .spot_across = 1});
    const Ray ray = shot.ray(7, 1);
    const ImagePoint landing = shot.landing(ray);
    EXPECT_NEAR(landing.col, 7.25, 1e-12);
    EXPECT_NEAR(landing.row, 0.875, 1e-12);
    EXPECT_NEAR(landing.depth, ray.end, 1e-12);
  }
}

TEST(Xray, RepairTurnsFacesAndShellsOutwardsAndKeepsCavities) {
  const Corners outer = cuboid({0, 0, 0}, {4, 4, 4});
  const Corners inner = cuboid({1, 1, 1}, {2, 2, 2});
  const Corners apart = cuboid({5, 0, 0}, {7, 1, 1});
  Corners slipped = outer;
  std::swap(slipped[0], slipped[1]);
  for (const auto& [corners, flipped, volume] : {std::tuple{outer, 0, 64.0},
                                                 {reversed(outer), 12, 64},
                                                 {slipped, 1, 64},
                                                 {outer + reversed(inner), 0, 63},
                                                 {reversed(outer) + inner, 24, 63},
                                                 {outer + reversed(apart), 12, 66},
                                                 {reversed(outer) + apart, 12, 66}}) {
    const Repaired repaired = repair(corners);
    EXPECT_EQ(repaired.flipped_faces, flipped);
    EXPECT_EQ(repaired.open_edges, 0);
    EXPECT_NEAR(volume_of(repaired.mesh), volume, 1e-12);
  }
}

TEST(Xray, RepairTellsAHoleFromACavityAndLeavesTouchingShellsAlone) {
  const Corners pin = cuboid({-2, -2, -2}, {2, 2, 2});
  EXPECT_EQ(repair(corners_of(torus(4)) + reversed(pin)).flipped_faces, 12);
  const Repaired pair = repair(pin + cuboid({2, -2, -2}, {3, 2, 2}));
  EXPECT_EQ(pair.flipped_faces + pair.open_edges + pair.buried_shells, 0);
  EXPECT_NEAR(volume_of(pair.mesh), 80, 1e-12);
}

TEST(Xray, RepairClosesCracksButNotHoles) {
  Corners corners = cuboid({0, 0, 0}, {1, 1, 1});
  corners[0][0] = -0.0;
  corners[4][1] += 1e-6;
  EXPECT_EQ(repair(corners).open_edges, 0);
  EXPECT_EQ(repair(corners).mesh.vertices.size(), 8U);
  corners[4][1] += 1e-5;
  EXPECT_EQ(repair(corners).open_edges, 4);
  EXPECT_EQ(repair(std::span(corners).subspan(6)).open_edges, 4);
}

// Half the sum of squares, in FP64.
double loss_of(const Scan& scan, const Scene& scene) {
  const Bvh bvh = build_bvh(scene);
  const Tracer tracer(bvh, scene.mesh.vertices.data());
  double loss = 0;
  for (int pixel = 0; pixel < scan.pixels(); ++pixel) {
    const auto [row, col] = std::div(pixel, scan.cols);
    std::vector<Path> paths;
    for (const Sample& sample : scan.samples) {
      paths.emplace_back();
      for (int part = 0; part < std::ssize(scene.parts); ++part) {
        paths.back().chords[part] =
            tracer.chord(part, Shot(scan, 0, sample).ray(col, row).seen_from(scan.pose(0, part)));
      }
    }
    loss += std::pow(mix(scan, paths), 2) / 2;
  }
  return loss;
}

TEST(Xray, GradientsEqualCentralDifferences) {
  Scene scene = scene_of({octahedron(9), cuboid({-2, -1, -2}, {1.5, 2, 1})});
  Scan scan{
      .rows = 11, .cols = 12, .views = {{{21, -61, 5}, {-3, 9, 0}, {1.7, 0.5, 0}, {0, 0.1, 1.9}}}};
  scan.samples = {{.col = 0.21, .spot_up = 0.4}, {.row = -0.3}};
  scan.spectrum = {{0.3, {0.2, 0.5}}, {0.7, {0.05, -0.02}}};
  scan.motions[1] = {{.x = {0.8, 0.6, 0}, .y = {-0.6, 0.8, 0}, .shift = {0.3, 0, 0.1}}};
  for (const bool is_parallel : {false, true}) {
    scan.is_parallel = is_parallel;
    const Bvh bvh = build_bvh(scene);
    const Inputs inputs{scene.mesh.vertices.data(), scene.mesh.faces.data()};
    for (const bool rasterises : {false, true}) {
      std::vector<float> projections(scan.pixels());
      std::vector<Vec> gradient(scene.mesh.vertices.size());
      using enum reference::XrayKernel;
      reference::XrayProjector(scan, scene.parts, rasterises ? rasteriser : all_hits, bvh)
          .project(inputs, {.projections = projections.data(), .gradient = gradient.data()});
      for (int i = 0; i < 3 * std::ssize(gradient); ++i) {
        const auto moved = [&](double step) {
          Scene other = scene;
          other.mesh.vertices[i / 3][i % 3] += step;
          return loss_of(scan, other);
        };
        EXPECT_NEAR(gradient[i / 3][i % 3], (moved(1e-6) - moved(-1e-6)) / 2e-6, 1e-6) << i;
      }
    }
  }
}

}  // namespace
}  // namespace reprise::test
