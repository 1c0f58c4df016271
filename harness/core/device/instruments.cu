#include <algorithm>
#include <atomic>

#include "gpu/support/launch.hpp"
#include "gpu/support/warp.cuh"
#include "harness/core/device/instruments.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

constexpr int threads = 256;
// L2 is not strictly least-recently-used, so one cache's worth would leave survivors.
constexpr std::int64_t flush_multiple = 4;

__device__ std::uint64_t global_nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin_kernel(SpinGate::Flags* flags, std::uint64_t timeout_nanoseconds) {
  const std::uint64_t start = global_nanoseconds();
  while (flags->open == 0) {
    if (global_nanoseconds() - start > timeout_nanoseconds) {
      flags->timed_out = 1;
      return;
    }
  }
}

// Processes take turns of about 2 ms on a card, so another's work shows as jumps of the clock.
__global__ void listen_kernel(double* share_lost) {
  constexpr std::uint64_t listening_nanoseconds = 20'000'000;
  constexpr std::uint64_t least_jump_nanoseconds = 50'000;
  const std::uint64_t start = global_nanoseconds();
  std::uint64_t last = start;
  std::uint64_t lost = 0;
  while (last - start < listening_nanoseconds) {
    const std::uint64_t now = global_nanoseconds();
    if (now - last > least_jump_nanoseconds) lost += now - last;
    last = now;
  }
  *share_lost = static_cast<double>(lost) / static_cast<double>(last - start);
}

// Each multiprocessor has a cycle counter of its own, so stamps are paired by multiprocessor.
__global__ void stamp_kernel(ClockProbe::Stamp* stamps) {
  unsigned multiprocessor = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  if (multiprocessor >= gridDim.x) return;
  stamps[multiprocessor] = {static_cast<std::uint64_t>(clock64()), global_nanoseconds()};
}

__global__ void read_kernel(const uint4* vectors, std::int64_t count, unsigned* never_written) {
  constexpr int loads = 4;
  constexpr std::int64_t tile = threads * loads;
  unsigned mixed = 0;
  for (std::int64_t first = blockIdx.x * tile; first < count; first += gridDim.x * tile) {
#pragma unroll
    for (int load = 0; load < loads; ++load) {
      const std::int64_t i = first + load * threads + threadIdx.x;
      const uint4 vector = i < count ? __ldcg(vectors + i) : uint4{};
      mixed ^= vector.x ^ vector.y ^ vector.z ^ vector.w;
    }
  }
  // The compiler must keep the loads, as it cannot know that the pointer is null.
  if (mixed == 1 && never_written != nullptr) *never_written = mixed;
}

__global__ void fingerprint_kernel(const unsigned char* bytes, std::int64_t count,
                                   unsigned long long* digest) {
  const std::int64_t words = count / 8;
  const std::int64_t thread = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  unsigned long long total = 0;
  for (std::int64_t i = thread; i < words; i += std::int64_t{gridDim.x} * threads) {
    total += SplitMix(reinterpret_cast<const std::uint64_t*>(bytes)[i]).bits(i);
  }
  if (thread < count % 8) total += SplitMix(bytes[words * 8 + thread]).bits(words + thread);
  total = gpu::warp_sum(total);
  if (gpu::lane_index() == 0) atomicAdd(digest, total);
}

}  // namespace

double share_taken_by_others() {
  const gpu::Pinned<double> share = gpu::make_pinned<double>();
  gpu::check(cudaDeviceSynchronize());
  listen_kernel<<<1, 1>>>(share.get());
  gpu::check_launch();
  gpu::check(cudaDeviceSynchronize());
  return *share.get();
}

void SpinGate::close(cudaStream_t stream) {
  flags_->open = 0;
  flags_->timed_out = 0;
  spin_kernel<<<1, 1, 0, stream>>>(flags_.get(), static_cast<std::uint64_t>(timeout_seconds * 1e9));
  gpu::check_launch();
}

void SpinGate::open() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags_->open = 1;
}

bool SpinGate::timed_out() const {
  return flags_->timed_out != 0;
}

CacheFlush::CacheFlush()
    : filler_(flush_multiple * gpu::device_attribute(cudaDevAttrL2CacheSize) / 8) {
  gpu::check(cudaMemset(filler_.data(), 0x5a, filler_.size() * 8));
}

void CacheFlush::queue(cudaStream_t stream) const {
  // Lines marked as persisting would survive any flush.
  if (gpu::device_attribute(cudaDevAttrMaxPersistingL2CacheSize) > 0) {
    std::size_t set_aside = 0;
    gpu::check(cudaDeviceGetLimit(&set_aside, cudaLimitPersistingL2CacheSize));
    if (set_aside > 0) gpu::check(cudaCtxResetPersistingL2Cache());
  }
  queue_read(filler_.data(), filler_.size() * 8, stream);
}

ClockProbe::ClockProbe()
    : multiprocessors_(gpu::device_attribute(cudaDevAttrMultiProcessorCount)),
      stamps_(gpu::make_pinned<Stamp>(2 * multiprocessors_)) {}

void ClockProbe::queue_start(cudaStream_t stream) {
  std::fill_n(stamps_.get(), 2 * multiprocessors_, Stamp{});
  stamp_kernel<<<multiprocessors_, 1, 0, stream>>>(stamps_.get());
  gpu::check_launch();
}

void ClockProbe::queue_stop(cudaStream_t stream) {
  stamp_kernel<<<multiprocessors_, 1, 0, stream>>>(stamps_.get() + multiprocessors_);
  gpu::check_launch();
}

std::optional<double> ClockProbe::hertz() const {
  for (int multiprocessor = 0; multiprocessor < multiprocessors_; ++multiprocessor) {
    const Stamp& start = stamps_.get()[multiprocessor];
    const Stamp& stop = stamps_.get()[multiprocessors_ + multiprocessor];
    if (start.nanoseconds == 0 || stop.nanoseconds <= start.nanoseconds) continue;
    return 1e9 * static_cast<double>(stop.cycles - start.cycles) /
           static_cast<double>(stop.nanoseconds - start.nanoseconds);
  }
  return std::nullopt;
}

void queue_read(const void* memory, std::int64_t bytes, cudaStream_t stream) {
  read_kernel<<<gpu::blocks_per_wave(threads), threads, 0, stream>>>(
      static_cast<const uint4*>(memory), bytes / 16, nullptr);
  gpu::check_launch();
}

std::uint64_t fingerprint(const void* memory, std::int64_t bytes) {
  const gpu::DeviceBuffer<unsigned long long> digest(1);
  gpu::check(cudaMemset(digest.data(), 0, sizeof(unsigned long long)));
  fingerprint_kernel<<<gpu::blocks_per_wave(threads), threads>>>(
      static_cast<const unsigned char*>(memory), bytes, digest.data());
  gpu::check_launch();
  return digest.download().front();
}

}  // namespace reprise::harness
