#include <gtest/gtest.h>

#include "reference/support/threads.hpp"
#include "reference/xray/projector.hpp"

namespace reprise::test {
namespace {

using namespace xray;
using reference::XrayKernel;

struct Radiographs {
  bool operator==(const Radiographs&) const = default;

  std::vector<float> projections;
  std::vector<double> gradient;
};

Scan scan_of(bool is_parallel, int rows, int cols, int views) {
  Scan scan{.is_parallel = is_parallel, .rows = rows, .cols = cols};
  scan.spectrum[0].mu[0] = 0.02;
  scan.spectrum[0].delta[0] = 1e-4;
  for (int view = 0; view < views; ++view) {
    const Vec ahead{std::sin(0.3 + view), std::cos(0.3 + view), 0};
    // The detector cuts the mesh, and sees only a part of it.
    scan.views.push_back({(is_parallel ? 1 : -200) * ahead, 25 * ahead,
                          70.0 / cols * cross(ahead, {0, 0, 1}), Vec{0, 0, 80.0 / rows}});
  }
  return scan;
}

Radiographs radiographs_of(const Mesh& mesh, const Scan& scan, XrayKernel kernel, int threads = 1) {
  const Threads scope(threads);
  Scene scene;
  scene.add(mesh);
  const Bvh bvh = build_bvh(scene);
  Radiographs made{std::vector<float>(scan.pixels() * scan.views.size())};
  std::vector<Vec> gradient(mesh.vertices.size());
  std::vector<std::int64_t> lost(scan.views.size());
  reference::XrayProjector(scan, scene.parts, kernel, bvh)
      .project({scene.mesh.vertices.data(), scene.mesh.faces.data()},
               {made.projections.data(), nullptr, gradient.data(), lost.data()});
  for (const Vec& push : gradient) std::ranges::copy(push.at, std::back_inserter(made.gradient));
  return made;
}

TEST(XrayLanes, TheyDrawWhatTheScalarRasteriserDraws) {
  for (const Mesh& mesh : {torus(3), torus(40)}) {
    for (const auto [rows, cols] : {std::array{1, 1}, {37, 13}, {230, 301}}) {
      for (const bool is_parallel : {false, true}) {
        const Scan scan = scan_of(is_parallel, rows, cols, 1);
        const Radiographs got = radiographs_of(mesh, scan, XrayKernel::simd);
        const Radiographs expected = radiographs_of(mesh, scan, XrayKernel::rasteriser);
        for (std::size_t i = 0; i < got.projections.size(); ++i)
          ASSERT_NEAR(got.projections[i], expected.projections[i], 2e-7);
        for (std::size_t i = 0; i < got.gradient.size(); ++i)
          ASSERT_NEAR(got.gradient[i], expected.gradient[i], 1e-7);
      }
    }
  }
}

// Of four views, three go to a thread each, and the last divides.
TEST(XrayThreads, ProjectionsAndGradientsHaveTheSameBitsOnThree) {
  using enum XrayKernel;
  const Mesh mesh = torus(10);
  const Scan scan = scan_of(false, 130, 131, 4);
  for (const XrayKernel kernel : {rasteriser, simd, all_hits, refracting})
    EXPECT_TRUE(radiographs_of(mesh, scan, kernel, 3) == radiographs_of(mesh, scan, kernel));
  Scan bent = scan;
  bent.radius = 100;
  EXPECT_TRUE(radiographs_of(mesh, bent, simd, 3) == radiographs_of(mesh, bent, simd));
}

}  // namespace
}  // namespace reprise::test
