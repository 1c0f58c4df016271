#include "tests/support/gpu_test.hpp"

#include <optional>

#include "gpu/support/resources.hpp"
#include "gpu/svd/paper.hpp"
#include "gpu/svd/svd.hpp"
#include "reference/svd/serial.hpp"
#include "tests/workloads/svd/trial.hpp"

namespace reprise::test {
namespace {

using GpuSvd = GpuTest;
using GpuSvdLarge = GpuTest;
using Design = std::optional<gpu::SvdDesign>;  // Empty for the tuned one.
using Shapes = std::vector<svd::Shape>;

const std::vector<Design> designs{std::nullopt, gpu::SvdDesign::pairs, gpu::SvdDesign::blocked,
                                  gpu::SvdDesign::fused};

template <class T>
SvdTrial<T> solved(SvdTrial<T> trial, Design design = {}, const svd::Options& options = {}) {
  const gpu::DeviceBuffer<T> a(trial.a);
  const gpu::DeviceBuffer<T> u(trial.u);
  const gpu::DeviceBuffer<T> v(trial.v);
  const gpu::DeviceBuffer<Real<T>> s(trial.s);
  const gpu::DeviceBuffer<std::int32_t> sweeps(trial.sweeps);
  const gpu::DeviceBuffer<std::int32_t> sizes(trial.sizes);
  const gpu::DeviceBuffer<char> scratch(design
                                            ? gpu::paper_svd_scratch_bytes<T>(trial.shape, *design)
                                            : gpu::svd_scratch_bytes<T>(trial.shape));
  gpu::check(cudaMemset(scratch.data(), 0xff, scratch.size()));
  svd::Batch<T> batch = trial.batch();
  batch.a.data = a.data();
  batch.u.data = u.data();
  batch.v.data = v.data();
  batch.s = s.data();
  batch.sweeps = sweeps.data();
  batch.sizes = sizes.data();
  design ? gpu::paper_svd(batch, options, *design, scratch.data(), nullptr)
         : gpu::batched_svd(batch, options, scratch.data(), nullptr);
  trial.u = u.download();
  trial.v = v.download();
  trial.s = s.download();
  trial.sweeps = sweeps.download();
  trial.label += ", design " + std::to_string(design ? static_cast<int>(*design) : -1);
  return trial;
}

TEST_F(GpuSvd, EveryDesignSolvesSmallShapesOfEveryType) {
  for_each_scalar([]<class T>(T) {
    for (const Design& design : designs) {
      for (const svd::Shape& shape : Shapes{{3, 1, 1}, {19, 3, 2}, {2, 5, 9}, {1, 35, 18}}) {
        solved(SvdTrial<T>(shape, {}), design).expect_correct();
      }
    }
  });
}

TEST_F(GpuSvd, TunedTakesRaggedBatchesAndReadsNothingOutsideThem) {
  for (const svd::Shape& shape : Shapes{{21, 8, 7}, {9, 11, 16}, {5, 40, 33}}) {
    solved(SvdTrial<double>(shape, {}, true)).expect_correct();
    solved(SvdTrial<std::complex<float>>(shape, {.family = svd::Family::ones}, true))
        .expect_correct();
  }
}

TEST_F(GpuSvd, TunedSolvesMatricesThatDoNotFitSharedMemory) {
  // Each condition number takes another way to U.
  for (const double condition : {2.0, 1e5, 1e12}) {
    const svd::Recipe recipe{.family = svd::Family::geo, .condition = condition};
    solved(SvdTrial<std::complex<double>>({1, 2100, 8}, recipe)).expect_correct();
    solved(SvdTrial<double>({2, 9, 4000}, recipe, true)).expect_correct();
  }
  solved(SvdTrial<std::complex<double>>({2, 66, 66}, {.family = svd::Family::repeated_columns}))
      .expect_correct();
}

TEST_F(GpuSvd, TunedSolvesTallMatricesWithAndWithoutCholesky) {
  for (const double condition : {3.0, 1e5}) {
    const svd::Recipe recipe{.family = svd::Family::geo, .condition = condition};
    solved(SvdTrial<std::complex<double>>({2, 13, 257}, recipe)).expect_correct();
    solved(SvdTrial<float>({4, 300, 32}, recipe, true)).expect_correct();
  }
  SvdTrial<double> faulty({3, 256, 12}, {});
  faulty.a[256 * 12 + 9] = NAN;
  faulty = solved(faulty);
  EXPECT_EQ(faulty.sweeps[1], svd::not_finite);
  faulty.expect_correct(0);
  faulty.expect_correct(2);
}

TEST_F(GpuSvd, GradedMatricesKeepTheReferencesSmallValues) {
  for_each_scalar([]<class T>(T) {
    for (const auto& [shape, ragged] :
         {std::pair(svd::Shape{17, 9, 7}, false), {{4, 40, 5}, false}, {{7, 12, 11}, true}}) {
      SvdTrial<T> expected = graded_trial<T>(shape, ragged);
      SvdTrial<T> got = solved(expected);
      got.expect_correct();
      for (std::int64_t matrix = 0; matrix < shape.batch && !ragged; matrix += 3) {
        reference::jacobi_svd(expected.batch(), matrix, {});
        for (std::int64_t i = matrix * shape.values(); i < (matrix + 1) * shape.values(); ++i)
          EXPECT_NEAR(got.s[i], expected.s[i], 1e-3 * expected.s[i]) << got.label;
      }
    }
  });
}

TEST_F(GpuSvd, SvdFindsItsOwnScratchMemory) {
  const gpu::DeviceBuffer<double> a(std::vector<double>{3, 0, 4, 5});
  const gpu::DeviceBuffer<double> s(2);
  const gpu::DeviceBuffer<std::int32_t> sweeps(1);
  gpu::svd<double>({.shape = {1, 2, 2},
                    .a = svd::row_major<const double>(a.data(), 2, 2),
                    .s = s.data(),
                    .sweeps = sweeps.data()});
  EXPECT_NEAR(s.download()[0], std::sqrt(45), 1e-14);
  EXPECT_NEAR(s.download()[1], std::sqrt(5), 1e-14);
}

TEST_F(GpuSvd, EveryDesignNamesFaultsAndSolvesTheOtherMatrices) {
  for (const Design& design : designs) {
    auto trial = solved(trial_with_faults(6), design);
    expect_faults_named(trial);
    EXPECT_EQ(solved(SvdTrial<double>({1, 12, 12}, {}), design, {.max_sweeps = 2}).sweeps[0],
              svd::not_converged);
  }
}

TEST_F(GpuSvd, EitherSetOfVectorsMayBeLeftOut) {
  for (const Design& design : designs) {
    for (const int kept : {0, 1, 2}) {
      for (const svd::Shape& shape : Shapes{{2, 9, 6}, {2, 6, 9}}) {
        SvdTrial<double> trial(shape, {});
        if (kept != 1) trial.u.clear();
        if (kept != 2) trial.v.clear();
        solved(trial, design).expect_correct();
      }
    }
  }
}

TEST_F(GpuSvd, TunedKeepsTheTinyValuesOfAGradedMatrix) {
  SvdTrial<double> serial({1, 16, 16}, {.family = svd::Family::column_graded, .seed = 5});
  const auto ours = solved(serial);
  reference::jacobi_svd(serial.batch(), 0);
  ASSERT_LT(serial.s.back(), 1e-17);
  for (int i = 0; i < 16; ++i) EXPECT_NEAR(ours.s[i] / serial.s[i], 1, 1e-13);
}

TEST_F(GpuSvd, RefusesAShapePastItsLimits) {
  EXPECT_THROW(gpu::svd_scratch_bytes<float>({1, 1025, 1025}), std::invalid_argument);
  EXPECT_THROW(gpu::svd_scratch_bytes<float>({1, 0, 4}), std::invalid_argument);
}

TEST_F(GpuSvdLarge, EveryDesignMeetsThePassMarkOnEveryFamily) {
  for_each_scalar([]<class T>(T) {
    for (const svd::Recipe& recipe : hard_recipes<T>()) {
      for (const svd::Shape& shape :
           Shapes{{5, 2, 2}, {3, 8, 8}, {2, 90, 13}, {1, 13, 29}, {1, 48, 48}}) {
        const SvdTrial<T> trial(shape, recipe);
        for (const Design& design : designs) solved(trial, design).expect_correct();
      }
    }
  });
}

TEST_F(GpuSvdLarge, TunedMeetsThePassMarkOnEitherSideOfEachWayToU) {
  for_each_scalar([]<class T>(T) {
    const double edge = 1 / std::sqrt(256 * unit_roundoff<T>);
    for (const double condition : {1.0, 1.9, 7.9, 8.1, 0.99 * edge, 1.01 * edge}) {
      for (const auto family : {svd::Family::geo, svd::Family::cluster0, svd::Family::cluster1}) {
        for (const svd::Shape& shape :
             Shapes{{9, 4, 2}, {5, 8, 8}, {2, 64, 8}, {1, 40, 20}, {1, 7000, 9}}) {
          solved(SvdTrial<T>(shape, {.family = family, .condition = condition})).expect_correct();
        }
      }
    }
  });
}

TEST_F(GpuSvdLarge, TunedMeetsThePassMarkOnEitherSideOfCholeskysLimit) {
  for_each_scalar([]<class T>(T) {
    for (const svd::Shape& shape : Shapes{{2, 256, 32}, {2, 13, 299}, {1, 2500, 12}}) {
      for (const double condition : {1.0, 2.0, 3.9, 6.0, 7.9, 11.0, 15.9, 30.0}) {
        for (const auto family : {svd::Family::geo, svd::Family::cluster0, svd::Family::cluster1})
          solved(SvdTrial<T>(shape, {.family = family, .condition = condition})).expect_correct();
      }
      for (const svd::Recipe& recipe : hard_recipes<T>())
        solved(SvdTrial<T>(shape, recipe)).expect_correct();
    }
  });
}

TEST_F(GpuSvdLarge, TunedStaysAccurateOnLongColumns) {
  for (const int rows : {1000, 20000, svd::max_long_side}) {
    solved(long_columns<float>(1, rows)).expect_correct();
    solved(long_columns<double>(2, rows)).expect_correct();
    solved(SvdTrial<float>({1, rows, 12}, {})).expect_correct();
  }
}

TEST_F(GpuSvdLarge, TunedIsRightAroundEveryChangeOfKernel) {
  for_each_scalar([]<class T>(T) {
    for (const int side :
         {4, 5, 7, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 256, 257}) {
      solved(SvdTrial<T>({2, side + side % 3, side}, {})).expect_correct();
    }
  });
}

TEST_F(GpuSvdLarge, TunedMeetsThePassMarkOnEveryFamilyInPanels) {
  for (const svd::Recipe& recipe : hard_recipes<double>())
    solved(SvdTrial<double>({1, 140, 140}, recipe)).expect_correct();
  for (const svd::Recipe& recipe : hard_recipes<float>())
    solved(SvdTrial<float>({1, 140, 140}, recipe)).expect_correct();
  solved(SvdTrial<double>({6, 200, 150}, {}, true)).expect_correct();
  auto trial = solved(trial_with_faults(130));
  expect_faults_named(trial);
}

TEST_F(GpuSvdLarge, EveryDesignReachesTheLargestPromisedSizes) {
  for_each_scalar([]<class T>(T) {
    for (const svd::Shape& shape : Shapes{{1, 512, 512}, {1, 4096, 64}, {1, 64, 4096}}) {
      const SvdTrial<T> trial(shape, {});
      for (const Design& design : designs) {
        // The paper's designs are slow here, and the widest type is their hardest.
        if (!design || sizeof(T) == 16) solved(trial, design).expect_correct();
      }
    }
  });
  solved(SvdTrial<double>({1, 1024, 1024}, {})).expect_correct();
  solved(SvdTrial<float>({1, svd::max_long_side, 3}, {.family = svd::Family::geo}))
      .expect_correct();
}

TEST_F(GpuSvdLarge, TunedTakesStridesPastTwoToTheThirtyOneElements) {
  constexpr std::int64_t stride = (std::int64_t{1} << 31) + 5;
  if (harness::describe_device().memory_bytes < 6 * stride) GTEST_SKIP() << "needs 13 GB of memory";
  const gpu::DeviceBuffer<float> a(stride + 2);
  const std::array<float, 4> rows{3, 4, 5, 12};
  gpu::check(cudaMemcpy(a.data(), rows.data(), 8, cudaMemcpyHostToDevice));
  gpu::check(cudaMemcpy(a.data() + stride, &rows[2], 8, cudaMemcpyHostToDevice));
  const svd::Shape shape{2, 1, 2};
  const gpu::DeviceBuffer<float> s(2);
  const gpu::DeviceBuffer<std::int32_t> sweeps(2);
  const gpu::DeviceBuffer<char> scratch(gpu::svd_scratch_bytes<float>(shape));
  gpu::batched_svd<float>(
      {.shape = shape, .a = {a.data(), stride, 2, 1}, .s = s.data(), .sweeps = sweeps.data()}, {},
      scratch.data(), nullptr);
  EXPECT_EQ(s.download(), (std::vector<float>{5, 13}));
}

}  // namespace
}  // namespace reprise::test
