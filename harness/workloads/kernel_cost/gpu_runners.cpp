#include "gpu/kernel_cost/instrumented.hpp"
#include "harness/workloads/kernel_cost/setup.hpp"

namespace reprise::harness::kernel_cost_adapter {

std::unique_ptr<Runner> gpu_runner(const Setup& setup, const Bindings& bindings) {
  auto* counts = data_of<std::int64_t>(bindings.outputs, "counts");
  const auto kernel =
      counts != nullptr
          ? std::make_shared<gpu::CountedKernel>(setup.kernel, setup.launch)
          : std::make_shared<gpu::CountedKernel>(setup.kernel, setup.launch, setup.original);
  auto* memory = data_of<std::byte>(bindings.outputs, "memory_after");
  const auto* first = data_of<std::byte>(bindings.inputs, "memory");
  return make_runner([=, bytes = setup.memory_bytes, stream = bindings.stream] {
    gpu::check(cudaMemcpyAsync(memory, first, bytes, cudaMemcpyDeviceToDevice, stream));
    (*kernel)(memory, counts, stream);
  });
}

}  // namespace reprise::harness::kernel_cost_adapter
