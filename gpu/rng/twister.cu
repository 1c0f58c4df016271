#include <algorithm>
#include <bit>
#include <vector>

#include "gpu/rng/generators.cuh"
#include "gpu/rng/twister.cuh"
#include "gpu/support/kernel.cuh"
#include "reference/rng/polynomial.hpp"

namespace reprise::gpu::random {
namespace {

using rng::twister::words;
using std::int64_t;
using std::uint32_t;

// 227 words can be made at once. Seven warps' worth keeps the stores aligned.
constexpr int step = 224;
constexpr int ring_size = 1024;
// After this many steps, the ring's indices repeat, so unrolled they are constants.
constexpr int steps_per_round = 32;
constexpr int round_length = step * steps_per_round;
// Each step waits for a barrier, which other blocks hide.
constexpr int blocks_per_sm = 4;
// A shorter section would not repay its jump.
constexpr int64_t least_rounds = 8;

struct Sections {
  explicit Sections(int64_t total) {
    const int64_t wave = blocks_per_sm * device_attribute(cudaDevAttrMultiProcessorCount);
    length = std::max(least_rounds, ceil_div(total, wave * round_length)) * round_length;
    count = std::max<int64_t>(1, ceil_div(total, length));
    levels = static_cast<int>(std::bit_width<std::uint64_t>(count - 1));
  }

  int64_t length;
  int64_t count;
  int levels;  // Each doubles the sections whose start is known.
};

// The sequence passes through a ring in shared memory.
struct Ring {
  __device__ uint32_t& operator[](int n) { return data[n % unsigned{ring_size}]; }

  __device__ void load(const uint32_t* window) {
    for (int n = threadIdx.x; n < words; n += blockDim.x) data[n] = window[n];
    __syncthreads();
  }

  // Makes word n + 624, and returns word n.
  __device__ uint32_t extend(int n) {
    Ring& ring = *this;
    const uint32_t word = ring[n];
    ring[n + words] = Mt19937::twist(word, ring[n + 1], ring[n + rng::twister::middle]);
    return word;
  }

  uint32_t data[ring_size];
};

// One thread for each word of the new window.
__global__ void __launch_bounds__(words)
    jump_kernel(const uint32_t* from, const uint32_t* terms, uint32_t* to) {
  __shared__ Ring ring;
  ring.load(from + blockIdx.x * words);
  uint32_t sum = 0;
  for (int first = 0; first < rng::twister::degree; first += step) {
    if (threadIdx.x < step) ring.extend(first + threadIdx.x);
    __syncthreads();
    for (int j = first; j < first + step && j < rng::twister::degree; j += 32) {
      for (uint32_t bits = terms[j / 32]; bits != 0; bits &= bits - 1)
        sum ^= ring[j + __ffs(bits) - 1 + threadIdx.x];
    }
    __syncthreads();
  }
  to[blockIdx.x * words + threadIdx.x] = sum;
}

template <class T>
__global__ void __launch_bounds__(step, blocks_per_sm)
    twister_kernel(const uint32_t* windows, T* values, int64_t count, int64_t section) {
  __shared__ Ring ring;
  ring.load(windows + blockIdx.x * words);
  T* to = values + blockIdx.x * section + threadIdx.x;
  const int thread = threadIdx.x;
  __builtin_assume(thread >= 0 && thread < step);
  const auto next = [&](int n) {
    const uint32_t word = ring.extend(n + thread);
    __syncthreads();
    return output_as<T>(Mt19937::temper(word));
  };

  int64_t left = min(section, count - blockIdx.x * section);
  for (; left >= round_length; left -= round_length, to += round_length) {
#pragma unroll
    for (int n = 0; n < round_length; n += step) to[n] = next(n);
  }
  for (int n = 0; n < left; n += step) {
    const T value = next(n);
    if (n + thread < left) to[n] = value;
  }
}

std::vector<uint32_t> jump_polynomial(std::uint64_t outputs) {
  std::vector<bool> bits;
  for (auto bit = std::bit_width(outputs); bit > 0; --bit)
    bits.push_back((outputs >> (bit - 1)) % 2 == 1);
  return rng::twister::power_of_z(bits);
}

}  // namespace

int64_t twister_scratch_bytes(int64_t count) {
  const Sections sections(count);
  return (sections.count + sections.levels) * words * sizeof(uint32_t);
}

void prepare_twister(const rng::State& state, int64_t count, void* scratch, cudaStream_t stream) {
  const auto upload = [&](uint32_t* to, const std::vector<uint32_t>& from) {
    check(
        cudaMemcpyAsync(to, from.data(), words * sizeof(uint32_t), cudaMemcpyHostToDevice, stream));
  };
  const Sections sections(count);
  auto* windows = static_cast<uint32_t*>(scratch);
  const std::uint64_t* first = words_of(state, Generator::mt19937).data();
  upload(windows, {first, first + words});
  for (int level = 0; level < sections.levels; ++level) {
    const int64_t known = int64_t{1} << level;
    uint32_t* terms = windows + (sections.count + level) * words;
    upload(terms, jump_polynomial(known * sections.length));
    launch(jump_kernel, {std::min(known, sections.count - known), words}, stream, windows, terms,
           windows + known * words);
  }
}

template <class T>
void fill_from_twister(const void* scratch, T* values, int64_t count, cudaStream_t stream) {
  const Sections sections(count);
  launch(twister_kernel<T>, {sections.count, step}, stream, static_cast<const uint32_t*>(scratch),
         values, count, sections.length);
}

template void fill_from_twister(const void*, uint32_t*, int64_t, cudaStream_t);
template void fill_from_twister(const void*, float*, int64_t, cudaStream_t);
template void fill_from_twister(const void*, double*, int64_t, cudaStream_t);

}  // namespace reprise::gpu::random
