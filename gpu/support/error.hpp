#pragma once

#include <cuda_runtime_api.h>

#include <source_location>
#include <stdexcept>
#include <string>

namespace reprise::gpu {

class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t code, const std::source_location& where)
      : std::runtime_error(std::string(cudaGetErrorName(code)) + ": " + cudaGetErrorString(code) +
                           " (" + where.file_name() + ":" + std::to_string(where.line()) + ")"),
        code_(code) {}

  cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

inline void check(cudaError_t code,
                  const std::source_location& where = std::source_location::current()) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // Cleared, or the next launch would be blamed for it.
  throw CudaError(code, where);
}

inline void check_launch(const std::source_location& where = std::source_location::current()) {
  check(cudaGetLastError(), where);
}

}  // namespace reprise::gpu
