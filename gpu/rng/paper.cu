// PRAND's layouts of the fill, on our arithmetic. Unlike PRAND, they write nothing past the count.
#include "gpu/rng/fill.hpp"
#include "gpu/rng/generators.cuh"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace random {
namespace {

using std::int64_t;

constexpr int threads = 128;
constexpr int torus_sections = 2048;
constexpr int lfsr_sections = 512;
constexpr int mrg_threads = 65536;

// One thread for each lane. They pool their digits in shared memory, and the first stores the word.
template <Generator Which, class T>
__global__ void __launch_bounds__(threads)
    torus_kernel(Torus<Which> source, T* values, int64_t count, int64_t section) {
  constexpr int lanes = Torus<Which>::lane_count;
  __shared__ std::uint32_t digits[threads];
  const int index = threadIdx.x % lanes;
  const int64_t start = (blockIdx.x * (blockDim.x / lanes) + threadIdx.x / lanes) * section;
  TorusLane<Which> lane = source.lane(index);
  lane.apply(lane.leap(start));
  for (int64_t at = start; at < start + section; ++at) {
    digits[threadIdx.x] = lane.next(index) >> (32 - lane.width(index)) << lane.shift(index);
    __syncthreads();
    if (index == 0 && at < count) {
      std::uint32_t word = 0;
      for (int other = 0; other < lanes; ++other) word += digits[threadIdx.x + other];
      values[at] = output_as<T>(word);
    }
    __syncthreads();
  }
}

// One warp for each of the four words, with one thread at work in it.
template <class T>
__global__ void __launch_bounds__(threads)
    lfsr_kernel(Lfsr113 source, T* values, int64_t count, int64_t section) {
  __shared__ std::uint32_t parts[4];
  const int64_t start = blockIdx.x * section;
  const int word = warp_index();
  if (lane_index() == 0) source.discard(start);
  for (int64_t at = start; at < min(start + section, count); ++at) {
    if (lane_index() == 0) {
      parts[word] = word == 0   ? source.next<0>()
                    : word == 1 ? source.next<1>()
                    : word == 2 ? source.next<2>()
                                : source.next<3>();
    }
    __syncthreads();
    if (threadIdx.x == 0) values[at] = output_as<T>(parts[0] ^ parts[1] ^ parts[2] ^ parts[3]);
    __syncthreads();
  }
}

// Leapfrog: thread t makes outputs t, t + 65536 and so on, with two matrix products for each.
template <class T>
__global__ void __launch_bounds__(threads)
    mrg_kernel(Mrg32k3a source, Mrg32k3a::Leap leap, T* values, int64_t count) {
  const int first = blockIdx.x * threads + threadIdx.x;
  source.discard(first);
  for (int64_t at = first; at < count; at += mrg_threads) {
    values[at] = output_as<T>(source());
    source.discard(leap);
  }
}

}  // namespace
}  // namespace random

template <class T>
void paper_random_fill(const rng::State& state, std::int64_t count, T* values,
                       cudaStream_t stream) {
  using namespace random;
  rng::with_generator(state.generator, [&]<Generator Which>(rng::Named<Which>) {
    if constexpr (Which == Generator::mt19937) {
      throw std::invalid_argument("PRAND's layout for MT19937 is unknown");
    } else if constexpr (Which == Generator::mrg32k3a) {
      launch(mrg_kernel<T>, {mrg_threads / threads, threads}, stream, Mrg32k3a(state),
             Mrg32k3a::Leap(mrg_threads - 1), values, count);
    } else if constexpr (Which == Generator::lfsr113) {
      launch(lfsr_kernel<T>, {lfsr_sections, threads}, stream, Lfsr113(state), values, count,
             ceil_div(count, lfsr_sections));
    } else {
      constexpr int lanes = Torus<Which>::lane_count;
      constexpr int groups = lanes == 12 ? 8 : threads / lanes;
      launch(torus_kernel<Which, T>, {torus_sections / groups, groups * lanes}, stream,
             Torus<Which>(state), values, count, ceil_div(count, torus_sections));
    }
  });
}

template void paper_random_fill(const rng::State&, std::int64_t, std::uint32_t*, cudaStream_t);
template void paper_random_fill(const rng::State&, std::int64_t, float*, cudaStream_t);
template void paper_random_fill(const rng::State&, std::int64_t, double*, cudaStream_t);

}  // namespace reprise::gpu
