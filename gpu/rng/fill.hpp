// Fills a device array with exactly the serial sequence. T is std::uint32_t, float or double.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "reference/rng/generators.hpp"

namespace reprise::gpu {

// A fill of `count` values from `state`. It does not advance the state: jump by the count.
class RandomFill {
 public:
  // On the current device. Only MT19937 needs any.
  static std::int64_t scratch_bytes(rng::Generator generator, std::int64_t count);

  // The set-up. For MT19937 it computes jump polynomials on the host, and queues the jumps to each
  // section's start, which `scratch` then holds. Throws std::invalid_argument for a negative count.
  RandomFill(rng::State state, std::int64_t count, void* scratch, cudaStream_t stream);

  // Queues one launch. `values` needs only its type's alignment.
  template <class T>
  void operator()(T* values) const;

 private:
  rng::State state_;
  std::int64_t count_;
  void* scratch_;
  cudaStream_t stream_;
};

// The same values in PRAND's layout. Throws std::invalid_argument for MT19937, whose layout is
// unknown to us.
template <class T>
void paper_random_fill(const rng::State& state, std::int64_t count, T* values, cudaStream_t stream);

}  // namespace reprise::gpu
