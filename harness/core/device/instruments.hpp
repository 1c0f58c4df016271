// The small kernels that surround a timed sample.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <optional>

#include "gpu/support/resources.hpp"

namespace reprise::harness {

// Holds a stream back while the host queues a sample, so that no launch gap is timed.
class SpinGate {
 public:
  static constexpr double timeout_seconds = 2;

  // Queues a kernel that spins until open() or the timeout.
  void close(cudaStream_t stream);
  void open();
  // Valid once the stream is idle. True means that the host waited for the stream behind the gate.
  bool timed_out() const;

  struct Flags {
    volatile int open;
    volatile int timed_out;
  };

 private:
  gpu::Pinned<Flags> flags_ = gpu::make_pinned<Flags>();
};

// Evicts everything from L2 by reading. A flush that wrote would leave dirty lines, whose
// write-back would be charged to the next sample.
class CacheFlush {
 public:
  CacheFlush();
  void queue(cudaStream_t stream) const;

 private:
  gpu::DeviceBuffer<std::uint64_t> filler_;
};

// The mean SM clock between two points of a stream, from cycle and nanosecond stamps.
class ClockProbe {
 public:
  ClockProbe();
  void queue_start(cudaStream_t stream);
  void queue_stop(cudaStream_t stream);
  // Valid once the stream is idle.
  std::optional<double> hertz() const;

  struct Stamp {
    std::uint64_t cycles;
    std::uint64_t nanoseconds;
  };

 private:
  int multiprocessors_;
  gpu::Pinned<Stamp> stamps_;
};

// Spins for a moment, and returns the share of it in which the card ran another process instead.
double share_taken_by_others();

// Reads `bytes` (a multiple of 16) as fast as the card can, and keeps nothing.
void queue_read(const void* memory, std::int64_t bytes, cudaStream_t stream);

// A 64-bit digest of device memory (8-byte aligned) that changes with any byte or its position.
std::uint64_t fingerprint(const void* memory, std::int64_t bytes);

}  // namespace reprise::harness
