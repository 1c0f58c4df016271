#include "gpu/support/kernel.cuh"
#include "gpu/support/launch.hpp"
#include "tests/planted/toys/walk.hpp"

namespace reprise::harness::toys {
namespace {

constexpr int threads = 128;

__global__ void walk_kernel(std::uint64_t* cells, std::int64_t count, std::int64_t first_step,
                            std::int64_t steps) {
  const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= count) return;
  for (std::int64_t step = first_step; step < first_step + steps; ++step) {
    cells[i] += (cells[i] << 2) + step;
  }
}

class GpuWalker : public Walker {
  using Walker::Walker;

  void take_steps(std::int64_t first, std::int64_t count) override {
    walk_kernel<<<1, threads, 0, bindings_.stream>>>(cells_.data(), cell_count, first, count);
    gpu::check_launch();
  }
};

}  // namespace
}  // namespace reprise::harness::toys

void reprise_define_gpu(reprise::harness::Workload& workload) {
  using namespace reprise::harness;
  workload.bind(
      "gpu-correct",
      [](const toys::Walk& setup, const Bindings& bindings) {
        return std::make_unique<toys::GpuWalker>(setup, bindings);
      },
      synchronising);
}
