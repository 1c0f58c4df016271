#include "gpu/gpe/fft.hpp"

#include <cufftXt.h>

namespace reprise::gpu::gpe_kernels {
namespace {

void check(cufftResult result) {
  if (result == CUFFT_ALLOC_FAILED) gpu::check(cudaErrorMemoryAllocation);
  if (result != CUFFT_SUCCESS) throw std::runtime_error("cuFFT: error " + std::to_string(result));
}

}  // namespace

Fft::Plan::Plan() {
  check(cufftCreate(&handle));
}

Fft::Plan::~Plan() {
  if (cufftDestroy(handle) != CUFFT_SUCCESS && std::uncaught_exceptions() == 0)
    std::fputs("warning: cannot release a cuFFT plan\n", stderr);
}

Fft::Fft(std::array<int, 3> sides, cufftType type) {
  std::vector<long long> lengths(sides.begin(), sides.end());
  std::erase(lengths, 1);
  std::size_t work_bytes = 0;
  check(cufftMakePlanMany64(plan_.handle, static_cast<int>(lengths.size()), lengths.data(), nullptr,
                            1, 0, nullptr, 1, 0, type, 1, &work_bytes));
}

void Fft::run(void* from, void* to, int direction, cudaStream_t stream) const {
  check(cufftSetStream(plan_.handle, stream));
  check(cufftXtExec(plan_.handle, from, to, direction));
}

}  // namespace reprise::gpu::gpe_kernels
