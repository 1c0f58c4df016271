#include "tests/support/gpu_test.hpp"

#include <gmock/gmock.h>

#include "gpu/support/resources.hpp"
#include "gpu/trg/hotrg.hpp"
#include "gpu/trg/scan.hpp"
#include "tests/workloads/trg/trial.hpp"

namespace reprise::test {
namespace {

using enum gpu::HotrgDesign;

template <class T>
gpu::DeviceBuffer<T> poisoned(std::int64_t count) {
  gpu::DeviceBuffer<T> buffer(count);
  gpu::check(cudaMemset(buffer.data(), 0xff, count * sizeof(T)));
  return buffer;
}

template <class T = double>
Ending run_on_gpu(const Start& start, gpu::HotrgDesign design = tuned, int sectors = 1) {
  std::vector<gpu::DeviceBuffer<std::byte>> copies;
  const auto place = [&]<class Value>(const std::vector<Value>& values) {
    std::byte* copy = copies.emplace_back(std::as_bytes(std::span(values))).data();
    return std::span(reinterpret_cast<Value*>(copy), values.size());
  };
  Ending ending(start);
  const auto before = poisoned<T>(std::ssize(ending.before));
  const auto isometry = poisoned<T>(std::ssize(ending.isometry));
  const auto after = poisoned<T>(std::ssize(ending.after));
  const gpu::HotrgPlan plan{start.schedule, start.impurities, design, sectors};
  const auto scratch = poisoned<char>(gpu::Hotrg<T>::scratch_bytes(plan));
  EXPECT_LT(scratch.size(), gpu::hotrg_memory_bytes<T>(plan));

  const gpu::Stream stream = gpu::make_stream();
  ending.outcome = gpu::Hotrg<T>(plan, scratch.data(), stream.get())
                       .run(start.network<T>(place), {{before.data(), ending.before.size()},
                                                      {isometry.data(), ending.isometry.size()},
                                                      {after.data(), ending.after.size()}});
  std::ranges::copy(before.download(), ending.before.begin());
  std::ranges::copy(isometry.download(), ending.isometry.begin());
  std::ranges::copy(after.download(), ending.after.begin());
  return ending;
}

template <class T = double>
void expect_agreement(const Start& start, gpu::HotrgDesign design = tuned, int sectors = 1,
                      double limit = 1e-11) {
  SCOPED_TRACE(testing::Message() << "bond " << start.schedule.bond << ", first leg "
                                  << start.schedule.first.horizontal << ", sectors " << sectors);
  const Ending got = run_on_gpu<T>(start, design, sectors);
  const trg::Outcome expected = run_serial(start).outcome;
  EXPECT_NEAR(got.outcome.log_z, expected.log_z, limit);
  EXPECT_THAT(got.outcome.orders, testing::Pointwise(testing::DoubleNear(limit), expected.orders));
  if (start.schedule.moves() > 0) got.expect_a_correct_last_move<T>();
}

using GpuTrg = GpuTest;
using GpuTrgLarge = GpuTest;

// These few launches reach every kernel, for compute-sanitizer.
TEST_F(GpuTrg, AgreesInShortRuns) {
  expect_agreement(Start(gxy(0.1, 0.05), 5, 1));
  expect_agreement<float>(Start({{2, 3}, 3, 1}, 0), tuned, 1, 3e-5);
  expect_agreement(Start(ising(2.3), 4, 1), tuned, 2);
}

TEST_F(GpuTrgLarge, AgreesAtSmallBondDimensions) {
  for (const int bond : {1, 2, 7}) expect_agreement(Start(ising(2.4, 0.1), bond, 3));
  expect_agreement(Start(gxy(0.1, 0.05), 4, 2));
  expect_agreement(Start(gxy(0.1, 0.05), 33, 0));
  expect_agreement(Start({{2, 17}, 3, 1}, 0));  // With a padded leg.
  expect_agreement<float>(Start(ising(2.4, 0.1), 5, 3), tuned, 1, 3e-5);
}

TEST_F(GpuTrgLarge, OneCallGivesTheReferencesScan) {
  const trg::Scan scan = trg::plan_scan(
      {.model = ising(2.4, 0.1), .bond = 7, .iterations = 3, .points = 2, .last = 3});
  const auto got = gpu::hotrg_scan(scan);
  const auto expected = reference::hotrg_scan(scan);
  for (const int point : {0, 1}) {
    EXPECT_NEAR(got[point].free_energy, expected[point].free_energy, 1e-10);
    EXPECT_NEAR(got[point].magnetization.value_or(NAN), expected[point].magnetization.value_or(NAN),
                1e-10);
  }
}

TEST_F(GpuTrgLarge, TakesAnyShapeOfTensor) {
  for (const trg::Shape shape : {trg::Shape{1, 1}, {1, 5}, {7, 2}})
    expect_agreement(Start({shape, 5, 2}, 0));
}

TEST_F(GpuTrgLarge, GivesTheSameInBlocks) {
  expect_agreement(Start(ising(2.3), 1, 2), tuned, 2);
  expect_agreement(Start(ising(2.3), 7, 3), tuned, 2);
  expect_agreement(Start(potts(3, 1), 9, 2), tuned, 3);
}

TEST_F(GpuTrg, RefusesANetworkWithoutAFreeEnergy) {
  Start start({{2, 2}, 4, 1}, 0);
  std::ranges::fill(start.tensors, 0);
  start.tensors[1] = 1;
  EXPECT_THAT([&] { run_on_gpu(start); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("no free energy")));
}

TEST_F(GpuTrgLarge, AgreesInEveryDesign) {
  for (const auto design : {tuned, whole_eigh, whole_svd}) {
    expect_agreement(Start(ising(2.269), 13, 12), design);
    expect_agreement(Start(potts(3, 0.9, 0.01), 12, 8), design);
    expect_agreement<float>(Start(gxy(0.1), 9, 6), design, 1, 3e-5);
  }
}

// There Q has a rank far below the bond dimension.
TEST_F(GpuTrgLarge, AgreesFarFromACriticalPoint) {
  for (const double temperature : {0.05, 1.0, 50.0, 1e6}) {
    for (const int sectors : {1, 2})
      expect_agreement(Start(ising(temperature), 12, 8), tuned, sectors);
    expect_agreement<float>(Start(ising(temperature), 12, 8), tuned, 1, 3e-5);
  }
}

TEST_F(GpuTrgLarge, SolvesFlatSpectraAndWideSubspaces) {
  expect_agreement(Start({{12, 12}, 3, 1}, -0.9));
  // One for each size of the Cholesky kernel, and one beyond them.
  for (const int bond : {33, 64, 65, 129, 256, 257})
    run_on_gpu(Start({{2, 24}, bond, 1}, 0)).expect_a_correct_last_move();
}

TEST_F(GpuTrgLarge, MakesCorrectMovesAroundTileEdges) {
  for (const int bond : {31, 32, 33, 47})
    run_on_gpu(Start(ising(2.269, 1e-3), bond, 5)).expect_a_correct_last_move();
  for (const int bond : {19, 34})
    run_on_gpu<float>(Start(ising(2.269, 1e-3), bond, 5)).expect_a_correct_last_move<float>();
}

// A cut between equal eigenvalues lets two correct runs differ, so only the moves are checked.
TEST_F(GpuTrgLarge, MakesCorrectMovesInUnequalBlocks) {
  run_on_gpu(Start(ising(2.269), 37, 6), tuned, 2).expect_a_correct_last_move();
  run_on_gpu<float>(Start(ising(2.269), 21, 6), tuned, 2).expect_a_correct_last_move<float>();
  run_on_gpu(Start(gxy(), 19, 3), tuned, 4).expect_a_correct_last_move();
  run_on_gpu(Start(gxy(0, 0.1), 12, 3), tuned, 2).expect_a_correct_last_move();
  for (const int q : {3, 5, 8}) {
    for (const int bond : {2, 20})
      run_on_gpu(Start(potts(q, 0.85), bond, 3), tuned, q).expect_a_correct_last_move();
  }
}

TEST_F(GpuTrgLarge, FindsWhatADenseSolverFinds) {
  const Start start(ising(2.269185314213022, 1e-6), 40, 8);
  const trg::Outcome dense = run_on_gpu(start, whole_eigh).outcome;
  const trg::Outcome iterated = run_on_gpu(start).outcome;
  EXPECT_NEAR(iterated.log_z, dense.log_z, 1e-11);
  EXPECT_THAT(iterated.discarded, testing::Pointwise(testing::DoubleNear(1e-9), dense.discarded));
}

TEST_F(GpuTrgLarge, IndexesArraysOfOverTwoBillionEntries) {
  if (harness::describe_device().memory_bytes < std::int64_t{48} << 30)
    GTEST_SKIP() << "needs 48 GiB of memory";
  run_on_gpu(Start(gxy(), 75, 1), whole_eigh).expect_a_correct_last_move();
}

}  // namespace
}  // namespace reprise::test
