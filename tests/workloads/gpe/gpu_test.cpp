#include "tests/support/gpu_test.hpp"

#include <cmath>

#include "gpu/gpe/evolution.hpp"
#include "gpu/support/resources.hpp"
#include "reference/gpe/serial.hpp"
#include "reference/support/scalar.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::test {
namespace {

using Complex = std::complex<double>;
using gpu::CondensateKernel;
using gpu::DeviceBuffer;

using GpuGpe = GpuTest;
using GpuGpeLarge = GpuTest;

constexpr std::array kernels{CondensateKernel::paper, CondensateKernel::tuned};
constexpr gpe::Schedule short_run{{2, 1, 1}, {30, 8}, {45, -5}};

// A side of 1 is frozen. The trap is about as deep at the walls of any grid.
gpe::Model grid(std::array<int, 3> sides, double spacing = 0.2) {
  gpe::Model model{.time_step = 0.01, .cutoff = 1.3, .frozen_width = 0.6};
  for (int a = 0; a < 3; ++a) {
    const double step = spacing * (1 + 0.1 * a);
    model.axes[a] = {static_cast<char>('x' + a), sides[a], step, (9 + a) / (sides[a] * step)};
  }
  std::ranges::stable_partition(model.axes, &gpe::Axis::is_frozen);
  return model;
}

// Rough, and as large at the walls as anywhere, which a cloud is not.
template <class T>
std::vector<T> noise(const gpe::Model& model) {
  std::vector<T> psi(model.points());
  const SplitMix stream(7);
  const std::span parts(reinterpret_cast<double*>(psi.data()), psi.size() * sizeof(T) / 8);
  for (std::uint64_t i = 0; double& part : parts) part = stream.uniform(i++) - 0.2;
  return psi;
}

template <class T>
struct Outcome {
  std::vector<T> psi;
  double norm = 0;
  gpe::Integrals integrals;
};

template <class T>
Outcome<T> on_cpu(const gpe::Model& model, const gpe::Schedule& schedule, std::vector<T> psi) {
  reference::Condensate<T> condensate(model);
  double norm = condensate.normalise(psi);
  for (std::int64_t step = 1; step <= schedule.total(); ++step) {
    condensate.step(psi, schedule.at(step));
    if (!is_complex_v<T> || step == schedule.total()) norm = condensate.normalise(psi);
  }
  return {psi, norm, condensate.integrals(psi)};
}

template <class T>
gpe::Integrals integrals_of(gpu::Condensate<T>& condensate) {
  const DeviceBuffer<gpe::Integrals> integrals(1);
  condensate.write_integrals(integrals.data());
  return integrals.download()[0];
}

template <class T>
Outcome<T> on_gpu(const gpe::Model& model, const gpe::Schedule& schedule,
                  const std::vector<T>& start, CondensateKernel kernel,
                  std::int64_t steps_per_call = 1000) {
  const DeviceBuffer<T> psi(start);
  const DeviceBuffer<double> norm(1);
  gpu::Condensate<T> condensate(model, schedule, kernel, psi.data(), nullptr);
  condensate.normalise(norm.data());
  for (std::int64_t done = 0; done < schedule.total(); done += steps_per_call)
    condensate.advance(done, std::min(steps_per_call, schedule.total() - done));
  condensate.normalise(norm.data());
  return {psi.download(), norm.download()[0], integrals_of(condensate)};
}

// NaN if any difference is.
template <class Values>
double relative_error(const Values& got, const Values& expected) {
  double error = 0;
  double largest = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double difference = std::abs(got[i] - expected[i]);
    if (std::isnan(difference)) return difference;
    error = std::max(error, difference);
    largest = std::max(largest, std::abs(expected[i]));
  }
  return error / largest;
}

template <class T>
void expect_agreement_in(const gpe::Model& model, const gpe::Schedule& schedule) {
  const std::vector<T> start = noise<T>(model);
  const Outcome<T> expected = on_cpu(model, schedule, start);
  const double limit = 64 * static_cast<double>(schedule.total() + 16) * 0x1p-53;
  for (const CondensateKernel kernel : kernels) {
    SCOPED_TRACE(testing::Message()
                 << model.axes[0].name << model.axes[0].points << " " << model.axes[1].points << " "
                 << model.axes[2].points << ", spacing " << model.axes[2].spacing << ", kernel "
                 << static_cast<int>(kernel) << (is_complex_v<T> ? ", real time" : ""));
    const Outcome<T> got = on_gpu(model, schedule, start, kernel);
    EXPECT_LE(relative_error(got.psi, expected.psi), limit);
    EXPECT_NEAR(got.norm, expected.norm, limit);
    using Row = std::array<double, sizeof(gpe::Integrals) / sizeof(double)>;
    const auto row = std::bit_cast<Row>(got.integrals);
    const auto expected_row = std::bit_cast<Row>(expected.integrals);
    // The dipolar integral may cancel, but its terms are of the size of the contact one's.
    for (std::size_t i = 0; i < row.size(); ++i)
      EXPECT_NEAR(row[i], expected_row[i],
                  limit * (std::abs(expected_row[i]) + 8 * expected.integrals.contact))
          << i;
  }
}

void expect_agreement(const gpe::Model& model, const gpe::Schedule& schedule = short_run) {
  expect_agreement_in<double>(model, schedule);
  expect_agreement_in<Complex>(model, schedule);
}

TEST_F(GpuGpe, AgreesInAllSixForms) {
  expect_agreement(grid({10, 18, 14}));
  expect_agreement(grid({290, 22, 1}));
  expect_agreement(grid({14, 1, 262}));
}

TEST_F(GpuGpe, AgreesWithoutDipoles) {
  expect_agreement(grid({8, 8, 8}), {{0, 2, 2}, {30, 0}, {10, 0}});
  expect_agreement(grid({8, 8, 8}), {{1, 2, 2}, {30, 0}, {10, 4}});
}

TEST_F(GpuGpe, GivesTheReferencesStages) {
  const gpe::Protocol protocol{grid({8, 12, 10}), short_run, {}, 1};
  std::vector<Complex> psi = noise<Complex>(protocol.model);
  const DeviceBuffer<Complex> on_device(psi);
  const gpe::History got =
      gpu::evolve_condensate(std::span(on_device.data(), psi.size()), protocol);
  const gpe::History expected = reference::evolve_condensate(psi, protocol);
  for (int row = 0; row < gpe::rows; ++row)
    EXPECT_NEAR(got.stages[row].printed.mu / expected.stages[row].printed.mu, 1, 1e-11);
  ASSERT_EQ(got.squares.size(), expected.squares.size());
  EXPECT_LE(relative_error(got.squares.back(), expected.squares.back()), 1e-11);
}

TEST_F(GpuGpe, WritesTheReferencesSizesAndDensity) {
  for (const gpe::Model& model : {grid({8, 12, 10}), grid({8, 12, 1}), grid({8, 1, 12})}) {
    const std::vector<Complex> start = noise<Complex>(model);
    const DeviceBuffer<Complex> psi(start);
    const DeviceBuffer<gpe::Squares> squares(1);
    const DeviceBuffer<double> density(model.points());
    gpu::Condensate<Complex> condensate(model, {}, CondensateKernel::tuned, psi.data(), nullptr);
    condensate.write_squares(squares.data());
    condensate.write_density(density.data());
    EXPECT_LE(relative_error(squares.download()[0], gpe::squares_of(start, model)), 1e-14);
    EXPECT_DOUBLE_EQ(density.download().back(), std::norm(start.back()));
  }
}

template <class T>
void expect_the_same_bits_in_any_calls(const gpe::Model& model, const gpe::Schedule& schedule) {
  for (const CondensateKernel kernel : kernels) {
    const std::vector<T> whole = on_gpu(model, schedule, noise<T>(model), kernel).psi;
    for (const int steps_per_call : {1, 7, 12})
      EXPECT_TRUE(on_gpu(model, schedule, noise<T>(model), kernel, steps_per_call).psi == whole);
  }
}

TEST_F(GpuGpeLarge, LongStagesAgreeAndCanBeSplitAnywhere) {
  const gpe::Schedule schedule{{13, 25, 21}, {30, 8}, {45, 5}};
  for (const gpe::Model& model : {grid({18, 20, 22}), grid({270, 300, 1})}) {
    expect_agreement(model, schedule);
    expect_the_same_bits_in_any_calls<double>(model, schedule);
    expect_the_same_bits_in_any_calls<Complex>(model, schedule);
  }
}

TEST_F(GpuGpeLarge, AgreesAroundEveryChunkAndTileEdge) {
  for (const int side : {8, 16, 18, 30, 32, 34, 254, 256, 258, 512, 514, 2 * 521}) {
    expect_agreement(grid({side, 10, 8}));
    expect_agreement(grid({10, side, 14}));
    expect_agreement(grid({8, 10, side}));
  }
}

// The finer the grid, the further a point's value spreads in one sweep: in the end, wall to wall.
TEST_F(GpuGpeLarge, AgreesHoweverFarASweepReaches) {
  const gpe::Schedule weak{{1, 1, 1}, {1e-4, 3e-5}, {1e-4, 3e-5}};
  for (const double spacing : {1e3, 1.0, 0.05, 0.01, 0.002}) {
    for (const gpe::Model& model : {grid({36, 1, 1300}, spacing), grid({1300, 10, 1}, spacing)}) {
      gpe::Model shallow = model;
      for (gpe::Axis& axis : shallow.axes) axis.frequency = std::min(axis.frequency, 1.0);
      expect_agreement(shallow, weak);
    }
  }
}

// A plane at a time, so that the host needs no copy of the state.
template <class T>
DeviceBuffer<T> gaussian_on_device(const gpe::Model& model) {
  gpe::Model across = model;
  across.axes[0] = {};
  std::vector<T> plane(across.points());
  gpe::fill_gaussian(plane, across);
  const auto scaled = gpu::make_pinned<T>(across.points());
  DeviceBuffer<T> psi(model.points());
  const gpe::Axis& x = model.axes[0];
  for (int i = 0; i < x.points; ++i) {
    const double factor = std::exp(-x.frequency * x.position(i) * x.position(i) / 2);
    std::ranges::transform(plane, scaled.get(), [&](T value) { return value * factor; });
    gpu::check(cudaMemcpy(psi.data() + i * across.points(), scaled.get(), plane.size() * sizeof(T),
                          cudaMemcpyHostToDevice));
  }
  return psi;
}

// The reference takes the same box on a coarse grid, whose own error is of order (1 / 8)^2.
template <class T>
void expect_the_coarse_grids_physics(int side) {
  const auto box = [](int points) {
    const double h = 12.0 / points;
    return gpe::Model{.axes = {{{'x', points, h, 1}, {'y', points, h, 1.5}, {'z', points, h, 2}}},
                      .time_step = 0.01,
                      .cutoff = 6};
  };
  const gpe::Model fine = box(side);
  std::size_t free = 0;
  std::size_t total = 0;
  gpu::check(cudaMemGetInfo(&free, &total));
  if (total < 80'000'000'000) GTEST_SKIP() << "this needs a card of 80 GB";

  const gpe::Schedule schedule{{0, 8, 0}, {60, 20}, {60, 20}};
  const DeviceBuffer<T> psi = gaussian_on_device<T>(fine);
  const DeviceBuffer<double> norm(1);
  gpu::Condensate<T> condensate(fine, schedule, CondensateKernel::tuned, psi.data(), nullptr);
  condensate.normalise(norm.data());
  const gpe::Integrals before = integrals_of(condensate);
  condensate.advance(0, schedule.total());
  condensate.normalise(norm.data());
  const gpe::Integrals after = integrals_of(condensate);

  // The harness also keeps the start on the card.
  std::size_t left = 0;
  gpu::check(cudaMemGetInfo(&left, &total));
  const std::int64_t state_bytes = psi.size() * std::int64_t{sizeof(T)};
  const std::int64_t estimate = condensate_bytes(fine, is_complex_v<T>, CondensateKernel::tuned);
  EXPECT_LE(free - left, state_bytes + estimate);
  EXPECT_LE(2 * state_bytes + estimate, total);

  const gpe::Model coarse = box(96);
  std::vector<T> start(coarse.points());
  gpe::fill_gaussian(start, coarse);
  const gpe::Integrals coarse_before = on_cpu(coarse, {}, start).integrals;
  const gpe::Integrals coarse_after = on_cpu(coarse, schedule, start).integrals;
  EXPECT_NEAR(before.dipolar / coarse_before.dipolar, 1, 1e-9);
  EXPECT_NEAR((after.contact - before.contact) / (coarse_after.contact - coarse_before.contact), 1,
              0.05);
  for (int a = 0; a < 3; ++a) {
    const double change = coarse_after.squares[a] - coarse_before.squares[a];
    EXPECT_NEAR((after.squares[a] - before.squares[a]) / change, 1, 0.1) << a;
  }
}

TEST_F(GpuGpeLarge, EvolvesACubeOf1024InRealTime) {
  expect_the_coarse_grids_physics<Complex>(1024);
}

TEST_F(GpuGpeLarge, EvolvesOverTwoBillionPoints) {
  expect_the_coarse_grids_physics<double>(1296);
}

}  // namespace
}  // namespace reprise::test
