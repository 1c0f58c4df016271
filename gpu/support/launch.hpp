// What a launcher needs to size its grid.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "gpu/support/error.hpp"

namespace reprise::gpu {

constexpr std::int64_t ceil_div(std::int64_t count, std::int64_t share) {
  return (count + share - 1) / share;
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  check(cudaGetDevice(&device));
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

// How many blocks of this size fill every multiprocessor with threads.
inline int blocks_per_wave(int threads) {
  return device_attribute(cudaDevAttrMultiProcessorCount) *
         (device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / threads);
}

}  // namespace reprise::gpu
