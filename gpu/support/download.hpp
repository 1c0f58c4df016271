#pragma once

#include <cstdint>
#include <vector>

#include "gpu/support/error.hpp"

namespace reprise::gpu {

// It waits for the stream.
template <class T>
std::vector<T> download(const T* values, std::int64_t count, cudaStream_t stream) {
  std::vector<T> copy(count);
  check(cudaMemcpyAsync(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  return copy;
}

}  // namespace reprise::gpu
