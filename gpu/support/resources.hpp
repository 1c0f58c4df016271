// Owners of CUDA resources.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "gpu/support/error.hpp"

namespace reprise::gpu {

// A destructor cannot throw. While an exception is passing, a failed release is only its echo.
template <auto Release>
struct ReleaseWith {
  template <class Handle>
  void operator()(Handle* handle) const {
    const cudaError_t code = Release(handle);
    if (code != cudaSuccess && std::uncaught_exceptions() == 0) {
      std::fprintf(stderr, "warning: cannot release a CUDA resource: %s\n", cudaGetErrorName(code));
    }
  }
};

template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;

  explicit DeviceBuffer(std::int64_t count) : count_(count) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)));
    data_.reset(static_cast<T*>(memory));
  }

  explicit DeviceBuffer(std::span<const T> values) : DeviceBuffer(std::ssize(values)) {
    check(cudaMemcpy(data(), values.data(), values.size_bytes(), cudaMemcpyHostToDevice));
  }

  T* data() const { return data_.get(); }
  std::int64_t size() const { return count_; }

  std::vector<T> download() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), data(), count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::unique_ptr<T, ReleaseWith<cudaFree>> data_;
  std::int64_t count_ = 0;
};

// Page-locked host memory, which kernels can also address.
template <class T>
using Pinned = std::unique_ptr<T, ReleaseWith<cudaFreeHost>>;
using Stream = std::unique_ptr<CUstream_st, ReleaseWith<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, ReleaseWith<cudaEventDestroy>>;

template <class T>
Pinned<T> make_pinned(std::int64_t count = 1) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped));
  return Pinned<T>(static_cast<T*>(memory));
}

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  return Stream(stream);
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return Event(event);
}

}  // namespace reprise::gpu
