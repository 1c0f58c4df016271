// Owners of cuFFT's plans. Each transform is FP64, in two or three dimensions, and not normalised.
#pragma once

#include <cufft.h>

#include <array>

#include "gpu/support/resources.hpp"

namespace reprise::gpu::gpe_kernels {

class Fft {
 public:
  // A side of one point is left out.
  Fft(std::array<int, 3> sides, cufftType type);

  // `direction` is CUFFT_FORWARD or CUFFT_INVERSE.
  void run(void* from, void* to, int direction, cudaStream_t stream) const;

 private:
  struct Plan {
    Plan();
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan();
    cufftHandle handle = 0;
  };

  Plan plan_;
};

}  // namespace reprise::gpu::gpe_kernels
