// CUDA source becomes machine code by NVRTC, which needs no GPU, and is then loaded onto one.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>

#include "gpu/support/resources.hpp"

namespace reprise::gpu {

// 90 for sm_90.
int device_architecture();

// Both throw std::runtime_error with the compiler's messages.
std::string compile_cubin(const std::string& source, int architecture);
std::string compile_ptx(const std::string& source, int architecture);

// Beside the source, all that decides the machine code.
std::string compiler_identity(int architecture);

// Throws std::invalid_argument if a grid cannot be so wide.
dim3 grid_of(std::int64_t blocks);

// A kernel whose one parameter is a struct. It is valid while its module lasts.
struct Kernel {
  cudaKernel_t handle = nullptr;

  void operator()(dim3 blocks, dim3 threads, const void* arguments, cudaStream_t stream) const;
};

class Module {
 public:
  explicit Module(std::string cubin);

  Kernel kernel(const char* name) const;

 private:
  std::string cubin_;  // The runtime may load it as late as the first launch.
  std::unique_ptr<CUlib_st, ReleaseWith<cudaLibraryUnload>> library_;
};

}  // namespace reprise::gpu
