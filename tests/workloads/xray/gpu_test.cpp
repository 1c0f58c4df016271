#include "tests/support/gpu_test.hpp"

#include <boost/algorithm/string.hpp>

#include "harness/core/arrays/array_file.hpp"
#include "harness/runner/cases/workloads.hpp"
#include "harness/runner/rigs/rig.hpp"
#include "tests/workloads/xray/shapes.hpp"

namespace reprise::test {
namespace {

using namespace harness;

class GpuXray : public GpuTest {
 protected:
  std::string saved(const std::string& key, const Shape& shape, const std::vector<double>& values) {
    const Path path = folder_.path() / (std::to_string(++files_) + ".npy");
    write_npy(path, Array::of<double>(shape, values));
    return " " + key + "=" + path.string();
  }

  std::string saved(const std::string& key, const Corners& corners) {
    std::vector<double> values;
    for (const xray::Vec& corner : corners) values.insert(values.end(), corner.at, corner.at + 3);
    return saved(key, {std::ssize(corners) / 3, 3, 3}, values);
  }

  // Three nested boxes, of which two share faces, in a spectrum.
  std::string nested_boxes() {
    const std::string table = saved("", {2, 2}, {10, 3, 100, 0.2}).substr(2);
    return saved("mesh", cuboid({-10, -6, -4}, {8, 7, 9})) +
           saved("mesh2", cuboid({-3, -6, 0}, {5, 4, 9})) +
           saved("mesh3", cuboid({0, -1, 2}, {3, 2, 5})) + " material=" + table + "," + table +
           ",vacuum density=1,4,1" + saved("spectrum", {3, 2}, {20, 1, 40, 3, 90, 1});
  }

  std::string voxels() {
    std::vector<double> values(5 * 6 * 7);
    for (int i = 0; double& value : values) value = (i++ * 37 % 11) / 100.0;
    return saved("volume", {5, 6, 7}, values) + " voxel=3";
  }

  std::string motion() {
    return saved("motion", {2, 8}, {1, 0, 0, 0, 0, 0, 0, 0, 1, 2, 1, 2, -1, 0.3, 0.2, 1});
  }

 private:
  TemporaryFolder folder_;
  int files_ = 0;
};

using GpuXrayLarge = GpuXray;

// Each runs twice, since a run relies on the one before it to have cleared its sums.
void expect_agreement(const std::string& words, int implementations = 3,
                      const std::vector<std::int64_t>& views = {}) {
  SCOPED_TRACE(words);
  const Workloads workloads;
  const Workload& workload = workloads.find("xray");
  std::vector<std::string> texts;
  boost::split(texts, boost::trim_copy(words), boost::is_space(), boost::token_compress_on);
  std::vector<Setting> settings;
  std::ranges::transform(texts, back_inserter(settings), parse_setting);
  const Problem problem = workload.prepare(Request(Parameters(workload.parameters, settings)));
  const Arrays inputs = problem.make_inputs();
  const Units units = views.empty() ? Units(problem.division.count) : Units(views);
  const auto serial = make_host_rig(problem.plan(workload.implementations.front()), inputs, units);
  serial->runner().run();
  const Arrays expected = serial->outputs();

  for (const Implementation& implementation : workload.implementations) {
    const Plan plan = problem.plan(implementation);
    if (implementation.processor != Processor::gpu || !plan.unsupported.empty()) continue;
    if (--implementations < 0 && !views.empty()) return;
    const auto rig = make_device_rig(plan, inputs, units);
    for (int run = 0; run < 2; ++run) {
      rig->poison_outputs();
      rig->runner().run();
    }
    const Arrays got = rig->outputs();
    for (const Check& check :
         problem.judge({implementation, inputs, got, units, {}}, &expected).checks)
      EXPECT_TRUE(check.passed) << implementation.name << ": " << check.detail;
    for (const Safeguard& safeguard : rig->inspect())
      EXPECT_TRUE(safeguard.passed) << safeguard.detail;
    if (got.contains("lost")) {
      EXPECT_EQ(got.at("lost").bytes(), expected.at("lost").bytes());
    }
  }
  EXPECT_EQ(implementations, 0);
}

TEST_F(GpuXray, ProjectsSmallAndLargeFaces) {
  expect_agreement("triangles=36 rows=101 cols=67 views=3");
  expect_agreement("triangles=400 rows=9 cols=19 views=2 geometry=parallel3d mode=gradient");
}

TEST_F(GpuXray, ProjectsOntoACylinderAndFromInside) {
  expect_agreement("triangles=400 rows=35 cols=67 views=2 detector=cylinder", 2);
  expect_agreement(
      nested_boxes() + " rows=21 cols=37 views=2 rays=2x1 sod=2 odd=20 pixel_width=2 mode=gradient",
      2);
}

TEST_F(GpuXray, MixesMaterialsRaysAndVoxels) {
  const std::string scan = " rows=40 cols=37 views=2 rays=2x1 spot=1 spot_samples=2";
  expect_agreement(nested_boxes() + voxels() + scan + " mode=gradient");
  expect_agreement(nested_boxes() + voxels() + scan + " mode=refraction delta=1e-3,3e-3,0", 1);
}

TEST_F(GpuXrayLarge, ProjectsAtEverySizeOfDetector) {
  for (const char* sides :
       {"rows=1 cols=1 pixel_width=1", "rows=7 cols=255", "rows=8 cols=256", "rows=9 cols=257",
        "rows=331 cols=17", "rows=2 cols=16384 pixel_width=0.02"}) {
    expect_agreement(std::string("triangles=256 views=3 ") + sides);
    expect_agreement(
        std::string("triangles=256 views=2 mode=refraction mu=0.1 delta=1e-4 ") + sides, 1);
  }
}

TEST_F(GpuXrayLarge, ProjectsRaysThroughEdgesVerticesAndFaces) {
  const std::string grid = " geometry=parallel3d views=8 pixel_width=1 rows=65 cols=65";
  for (const char* mode : {"", " mode=gradient"}) {
    expect_agreement(saved("mesh", octahedron(4)) + grid + mode);
    expect_agreement(saved("mesh", octahedron(32)) + grid + mode);
    expect_agreement(saved("mesh", cuboid({-20, -3, -9}, {11, 3, 25})) + grid + mode);
  }
  expect_agreement(nested_boxes() + voxels() + grid + " rays=3");
  expect_agreement(saved("mesh", octahedron(32)) + grid + " mode=refraction delta=1e-3 odd=99", 1);
}

TEST_F(GpuXrayLarge, ProjectsInEveryGeometry) {
  for (const char* mode : {" mu=0.05", " mu=0.05 mode=gradient"}) {
    const std::string scan = std::string(" rows=45 cols=50 triangles=256") + mode;
    expect_agreement(scan + motion() + " views=4");
    expect_agreement(scan + " views=3 sod=200 odd=5 pixel_width=1");  // The detector cuts it.
    expect_agreement(scan + " views=3 sod=80 odd=60 pixel_width=4");
    expect_agreement(scan + " views=3 sod=1e7 odd=100");
    expect_agreement(scan + " views=3 sod=30 odd=60 pixel_width=4", 2);  // The source is inside.
    expect_agreement(scan + " views=3 pixel_width=1e-4 rays=2");
    expect_agreement(scan + " views=3 pixel_width=1e-7", 2);
    expect_agreement(scan + " views=3 detector=cylinder radius=200", 2);
    expect_agreement(scan + " views=3 pixel_width=1e-7 geometry=parallel3d", 2);
    expect_agreement(scan + " views=3 sod=1e7 odd=100 detector=cylinder radius=90", 2);
    expect_agreement(scan + " views=3 sod=10 odd=30 pixel_width=5 detector=cylinder radius=80", 2);
    expect_agreement(scan + " geometry=cone_vec detector=cylinder" +
                         saved("vectors", {1, 12}, {9, -30, 9, 5, 200, -50, 9, 0.4, 0.2, 2, 0, -9}),
                     2);
    for (const char* geometry :
         {" geometry=cone_vec", " geometry=parallel3d_vec"}) {  // Skewed and left-handed.
      expect_agreement(
          scan + geometry +
          saved("vectors", {1, 12}, {40, -300, 90, 5, 200, -50, 3, 0.4, 0.2, 0.7, 0, -3}));
    }
  }
}

TEST_F(GpuXrayLarge, RefractsInEveryGeometryAndScoring) {
  for (const char* more :
       {"scoring=bilinear", "detector=cylinder rays=2", "sod=30 pixel_width=3",
        "geometry=parallel3d odd=300", "max_hits=2", "sod=200 odd=5",
        "aperture=0.3 opening=0.4 mask_shift=0.2 rays=4x1 spot=1 spot_samples=4"}) {
    expect_agreement(
        "mode=refraction rows=40 cols=41 views=3 mu=0.02 delta=0.003 " + (more + motion()), 1);
  }
}

TEST_F(GpuXrayLarge, ProjectsHundredsOfPlatesThatTouchOrOverlap) {
  Corners plates;
  for (int i = 0; i < 300; ++i) {
    const Corners plate = cuboid({-9.0 - i % 7, 0.25 * i, -9.0 - i % 5},
                                 {9.0 + i % 2, 0.25 * (i + 1) + 0.0625 * (i % 3 - 1), 9.0 + i % 4});
    plates.insert(plates.end(), plate.begin(), plate.end());
  }
  const std::string scan = saved("mesh", plates) + " centre=true rows=40 cols=40 views=5 mu=0.01";
  expect_agreement(scan + " geometry=parallel3d");
  expect_agreement(scan + " detector=cylinder", 2);
  expect_agreement(scan + " mode=refraction delta=1e-6", 1);
}

TEST_F(GpuXrayLarge, MarksThePixelsThatLeak) {
  Corners corners = corners_of(xray::torus(5));
  corners.resize(corners.size() - 30);
  expect_agreement(saved("mesh", corners) + " rows=90 cols=90 views=3");
  expect_agreement(saved("mesh", corners) + " rows=40 cols=41 views=5 sod=30 pixel_width=4", 2);
  expect_agreement(saved("mesh", corners) + " rows=30 cols=30 views=2 rays=2");
}

TEST_F(GpuXrayLarge, DrawsTheLargeFacesThatItsQueueCannotHold) {
  expect_agreement("triangles=400 rows=2048 cols=8 pixel_width=0.1 views=20000 arc=3600", 1,
                   {0, 4000, 19999});
  expect_agreement(
      "triangles=400 rows=8 cols=2048 pixel_width=0.1 views=20000 arc=3600 detector=cylinder", 1,
      {0, 4000, 19999});
}

TEST_F(GpuXrayLarge, ProjectsOverTwoBillionPixels) {
  expect_agreement("rows=257 cols=256 views=32700", 1, {0, 16000, 32699});
}

}  // namespace
}  // namespace reprise::test
