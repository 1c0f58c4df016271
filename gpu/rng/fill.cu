// Each thread holds a whole generator in registers, jumps to its own section of the array, and
// runs through it. A warp turns its outputs in shared memory, so that the stores are coalesced.
#include <algorithm>

#include "gpu/rng/fill.hpp"
#include "gpu/rng/generators.cuh"
#include "gpu/rng/twister.cuh"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace random {
namespace {

using std::int64_t;

constexpr int threads = 128;
// More threads make more jumps, and scatter the stores over more places.
constexpr int max_blocks_per_sm = 6;
// What a thread makes between stores.
constexpr int run_length = 64;
// A jump costs about as much as this many outputs.
constexpr int64_t least_section = 256;

// Unrolled by a multiple of a recurrence's order, a loop moves no value between registers.
template <class Source>
constexpr int unrolling = sizeof(Source) > 32 ? 2 : run_length;

template <class Source, class T>
__global__ void __launch_bounds__(threads)
    fill_kernel(Source source, T* values, int64_t count, int64_t section) {
  __shared__ std::uint32_t tiles[threads][run_length + 1];
  const int first_row = warp_index() * warp_size;
  const int64_t start = (int64_t{blockIdx.x} * threads + first_row) * section;
  if (start >= count) return;
  source.discard(start + lane_index() * section);

  const bool is_whole = start + warp_size * section <= count;
  for (int64_t done = 0; done < section; done += run_length) {
#pragma unroll unrolling < Source>
    for (int n = 0; n < run_length; ++n) tiles[threadIdx.x][n] = source();
    __syncwarp();

    const auto store_rows = [&](auto is_checked) {
      T* to = values + start + done + lane_index();
#pragma unroll 8
      for (int row = first_row; row < first_row + warp_size; ++row, to += section) {
#pragma unroll
        for (int n = 0; n < run_length; n += warp_size) {
          if (!is_checked || to + n < values + count)
            to[n] = output_as<T>(tiles[row][n + lane_index()]);
        }
      }
    };
    is_whole ? store_rows(std::false_type()) : store_rows(std::true_type());
    __syncwarp();
  }
}

// One wave of blocks with equal work.
template <class Source, class T>
void queue_fill(const Source& source, T* values, int64_t count, cudaStream_t stream) {
  int resident = 0;
  check(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, fill_kernel<Source, T>, threads, 0));
  const int64_t wave = int64_t{threads} * std::min(resident, max_blocks_per_sm) *
                       device_attribute(cudaDevAttrMultiProcessorCount);
  const int64_t section = std::max(least_section, ceil_div(count, wave * run_length) * run_length);
  launch(fill_kernel<Source, T>, {ceil_div(count, section * threads), threads}, stream, source,
         values, count, section);
}

}  // namespace
}  // namespace random

std::int64_t RandomFill::scratch_bytes(rng::Generator generator, std::int64_t count) {
  return generator == rng::Generator::mt19937 ? random::twister_scratch_bytes(count) : 0;
}

RandomFill::RandomFill(rng::State state, std::int64_t count, void* scratch, cudaStream_t stream)
    : state_(std::move(state)), count_(count), scratch_(scratch), stream_(stream) {
  if (count < 0) throw std::invalid_argument("the count is negative");
  if (state_.generator == rng::Generator::mt19937)
    random::prepare_twister(state_, count, scratch, stream);
}

template <class T>
void RandomFill::operator()(T* values) const {
  rng::with_generator(state_.generator, [&]<rng::Generator Which>(rng::Named<Which>) {
    if constexpr (Which == rng::Generator::mt19937) {
      random::fill_from_twister(scratch_, values, count_, stream_);
    } else {
      random::queue_fill(random::DeviceGenerator<Which>(state_), values, count_, stream_);
    }
  });
}

template void RandomFill::operator()(std::uint32_t*) const;
template void RandomFill::operator()(float*) const;
template void RandomFill::operator()(double*) const;

}  // namespace reprise::gpu
