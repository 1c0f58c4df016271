#include "tests/support/gpu_test.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "gpu/reduce/paper.hpp"
#include "gpu/reduce/sum.hpp"
#include "gpu/support/resources.hpp"
#include "reference/reduce/sum.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise {
namespace {

using GpuReduce = test::GpuTest;
using GpuReduceLarge = test::GpuTest;
using reduce::Design;

// Around a vector, a tile, a warp's and a block's share, and two levels of the recurrence.
const std::vector<std::int64_t> sizes{0,   1,    2,    7,    8,    9,    31,   33,   255,   256,
                                      257, 1021, 1279, 1281, 4095, 4097, 8191, 8193, 65537, 100003};

// Every partial sum of these is a small integer, exact even in FP16, so one value that is dropped
// or counted twice shows. Before and after them lies NaN.
template <class T>
struct Signs {
  Signs(std::int64_t count, int offset) {
    std::vector<T> host(offset + count + 64, round_to<T>(NAN));
    for (std::int64_t i = 0; i < count; ++i) {
      host[offset + i] = round_to<T>((SplitMix(count).bits(i) & 1) != 0 ? 1.0F : -1.0F);
    }
    expected = reference::sum(std::span<const T>(host).subspan(offset, count));
    buffer = gpu::DeviceBuffer<T>(host);
    values = buffer.data() + offset;
  }

  gpu::DeviceBuffer<T> buffer;
  const T* values = nullptr;
  double expected = 0;
};

class TunedSum {
 public:
  TunedSum() { gpu::prepare_sum_scratch(scratch_.data(), nullptr); }

  template <class T>
  double operator()(const T* values, std::int64_t count) const {
    gpu::check(cudaMemset(result_.data(), 0xff, sizeof(double)));
    gpu::sum(values, count, result_.data(), scratch_.data(), nullptr);
    return result_.download()[0];
  }

 private:
  gpu::DeviceBuffer<char> scratch_{gpu::sum_scratch_bytes};
  gpu::DeviceBuffer<double> result_{1};
};

// Warp-shuffle, single-pass, split, and the recurrence in FP16 and in FP32.
std::vector<float> paper_sums(const Float16* values, std::int64_t count, const Design& design) {
  const gpu::DeviceBuffer<float> results(std::vector<float>(5, NAN));
  const gpu::DeviceBuffer<char> scratch(gpu::recurrence_scratch_bytes(count, design));
  float* result = results.data();
  gpu::warp_shuffle_sum(std::span(values, count), result++, design, nullptr);
  gpu::single_pass_sum(std::span(values, count), result++, design, nullptr);
  gpu::split_sum(std::span(values, count), result++, design, nullptr);
  for (const auto partials : {gpu::Partials::fp16, gpu::Partials::fp32}) {
    gpu::recurrence_sum(std::span(values, count), result++, design, partials, scratch.data(),
                        nullptr);
  }
  return results.download();
}

template <class T>
void expect_tuned_sums_exact() {
  const TunedSum sum;
  for (const std::int64_t count : sizes) {
    for (const int offset : {0, 1, 3}) {
      const Signs<T> input(count, offset);
      EXPECT_EQ(sum(input.values, count), input.expected) << count << " from " << offset;
    }
  }
}

TEST_F(GpuReduce, TunedCountsEveryValueOnceAtAnySizeAndAlignment) {
  expect_tuned_sums_exact<Float16>();
  expect_tuned_sums_exact<BFloat16>();
  expect_tuned_sums_exact<float>();
  expect_tuned_sums_exact<double>();
}

TEST_F(GpuReduce, PaperVariantsCountEveryValueOnceAtAnySizeAlignmentAndSetting) {
  for (const std::int64_t count : sizes) {
    for (const int offset : {0, 1}) {
      const Signs<Float16> input(count, offset);
      for (const Design design : {Design{32, 1, 0}, {96, 5, 0.5}, {128, 4, 1}, {1024, 3, 0.1}}) {
        EXPECT_EQ(paper_sums(input.values, count, design),
                  std::vector(5, static_cast<float>(input.expected)))
            << count << " from " << offset << ", B = " << design.block;
      }
    }
  }
}

TEST_F(GpuReduce, OnlyTheFp16RecurrenceOverflowsOnALargeSum) {
  const gpu::DeviceBuffer<Float16> ones(std::vector(70000, to_float16(1)));
  const std::vector<float> sums = paper_sums(ones.data(), ones.size(), reduce::recurrence_design);
  EXPECT_EQ(sums, (std::vector<float>{70000, 70000, 70000, INFINITY, 70000}));
}

TEST_F(GpuReduce, TunedTakesTheLargestAndSmallestFp16Values) {
  for (const float value : {65504.0F, 0x1p-24F}) {
    const gpu::DeviceBuffer<Float16> values(std::vector(10000, to_float16(value)));
    EXPECT_EQ(TunedSum()(values.data(), values.size()), 10000.0 * value);
  }
}

TEST_F(GpuReduceLarge, TunedGivesTheSameBitsEveryTime) {
  std::vector<double> host(5000011);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = SplitMix(3).normal(i);
  const gpu::DeviceBuffer<double> values(host);
  const TunedSum sum;
  const double first = sum(values.data(), values.size());
  EXPECT_NEAR(first, reference::sum(host), 1e-9);
  for (int repeat = 0; repeat < 500; ++repeat) ASSERT_EQ(sum(values.data(), values.size()), first);
}

TEST_F(GpuReduceLarge, AllVariantsReachPastTwoToTheThirtyTwoValues) {
  constexpr std::int64_t count = (std::int64_t{1} << 32) + 1001;
  if (harness::describe_device().memory_bytes < 3 * count) GTEST_SKIP() << "needs 13 GB of memory";
  const gpu::DeviceBuffer<Float16> values(count);
  gpu::check(cudaMemset(values.data(), 0, count * sizeof(Float16)));
  float weight = 1;
  for (const std::int64_t i : {std::int64_t{0}, count / 2, count - 1002, count - 1001, count - 1}) {
    const Float16 marker = to_float16(std::exchange(weight, 2 * weight));
    gpu::check(cudaMemcpy(values.data() + i, &marker, sizeof marker, cudaMemcpyHostToDevice));
  }
  EXPECT_EQ(TunedSum()(values.data(), count), 31);
  EXPECT_EQ(paper_sums(values.data(), count, {256, 4, 0.5}), std::vector<float>(5, 31));
}

}  // namespace
}  // namespace reprise
