#include "tests/support/gpu_test.hpp"

#include <numeric>

#include "gpu/rng/fill.hpp"
#include "gpu/support/resources.hpp"
#include "reference/rng/simd.hpp"
#include "tests/workloads/rng/known.hpp"

namespace reprise::test {

void draw_in_one_thread(const rng::State& state, std::uint32_t* words, int count);

namespace {

template <class T>
void fill(const rng::State& state, std::int64_t count, T* values, bool paper) {
  if (paper && state.generator != Generator::mt19937)
    return gpu::paper_random_fill(state, count, values, nullptr);
  const gpu::DeviceBuffer<char> scratch(gpu::RandomFill::scratch_bytes(state.generator, count));
  gpu::RandomFill(state, count, scratch.data(), nullptr)(values);
  gpu::check(cudaDeviceSynchronize());
}

// The array starts one element into its buffer, so it is not aligned, and has a guard at each end.
template <class T = std::uint32_t>
std::vector<T> gpu_words(const rng::State& state, std::int64_t count, bool paper = false) {
  const gpu::DeviceBuffer<T> buffer(count + 2);
  gpu::check(cudaMemset(buffer.data(), 0, buffer.size() * sizeof(T)));
  fill(state, count, buffer.data() + 1, paper);
  std::vector<T> values = buffer.download();
  EXPECT_EQ(values.front(), 0);
  EXPECT_EQ(values.back(), 0);
  values.pop_back();
  values.erase(values.begin());
  return values;
}

Words one_threads_words(const rng::State& state, std::int64_t count) {
  const gpu::DeviceBuffer<std::uint32_t> buffer(count);
  draw_in_one_thread(state, buffer.data(), static_cast<int>(count));
  gpu::check_launch();
  return buffer.download();
}

template <class T>
void expect_the_serial_sequence(Generator generator, std::int64_t count, bool paper) {
  const rng::State state = rng::skip(rng::default_state(generator), 12345);
  std::vector<T> expected(count);
  rng::simd_fill(state, std::span(expected));
  EXPECT_TRUE(gpu_words<T>(state, count, paper) == expected)
      << rng::generator_names[static_cast<int>(generator)] << " " << count << " " << paper;
}

using GpuRng = GpuTest;
using GpuRngLarge = GpuTest;

TEST_F(GpuRng, FillsShortArrays) {
  for (const bool paper : {false, true}) {
    for (const Generator generator : {Generator::mrg32k3a, Generator::lfsr113, Generator::gq58x3})
      expect_the_serial_sequence<std::uint32_t>(generator, 8209, paper);
  }
  expect_the_serial_sequence<float>(Generator::mt19937, 57349, false);
}

TEST_F(GpuRngLarge, FillsAnyLength) {
  for (const Generator generator : all_generators()) {
    for (const bool paper : {false, true}) {
      for (const int count :
           {0, 1, 31, 65, 223, 225, 257, 7168, 8191, 8192, 8193, 32769, 57344, 57345})
        expect_the_serial_sequence<std::uint32_t>(generator, count, paper);
      expect_the_serial_sequence<float>(generator, 300007, paper);
      expect_the_serial_sequence<double>(generator, 300007, paper);
    }
  }
}

TEST_F(GpuRngLarge, GivesTheKnownOutputs) {
  expect_the_known_outputs([](const rng::State& state, std::int64_t count) {
    const Words words = gpu_words(state, count);
    EXPECT_EQ(gpu_words(state, count, true), words);
    EXPECT_EQ(one_threads_words(state, count), words);
    return words;
  });
}

TEST_F(GpuRngLarge, AgreesAtTheEdgesOfTheArithmetic) {
  for (const Generator generator : all_generators()) {
    for (const rng::State& state : edge_states(generator))
      ASSERT_EQ(gpu_words(state, 4), serial_words(state, 4)) << static_cast<int>(generator);
    const rng::State start = rng::default_state(generator);
    EXPECT_EQ(one_threads_words(start, 1300), serial_words(start, 1300));
  }
}

TEST_F(GpuRngLarge, GivesTheKnownSumsOfAHundredMillion) {
  for (const harness::Json& entry : oracles("rng", "sums")) {
    const Words words = gpu_words(selection_of(entry).state(), 100000001);
    EXPECT_EQ(std::accumulate(words.begin(), words.end() - 1, 0U), entry.at("hundred_million"));
    EXPECT_EQ(words.back(), entry.at("next")) << entry.dump();
  }
}

TEST_F(GpuRngLarge, FillsOverFourBillionWords) {
  constexpr std::int64_t count = (std::int64_t{1} << 32) + 1001;
  if (harness::describe_device().memory_bytes < 5 * count) GTEST_SKIP() << "needs 22 GB of memory";
  const gpu::DeviceBuffer<std::uint32_t> buffer(count);
  for (const Generator generator : all_generators()) {
    const rng::State start = rng::default_state(generator);
    fill(start, count, buffer.data(), false);
    for (const std::int64_t first : {count / 2 - 1000, count - 2000}) {
      Words words(2000);
      gpu::check(cudaMemcpy(words.data(), buffer.data() + first, words.size() * sizeof words[0],
                            cudaMemcpyDeviceToHost));
      EXPECT_TRUE(words == serial_words(rng::skip(start, first), 2000))
          << static_cast<int>(generator);
    }
  }
}

}  // namespace
}  // namespace reprise::test
