#include "gpu/kernel_cost/instrumented.hpp"
#include "harness/workloads/kernel_cost/setup.hpp"

namespace reprise::harness::kernel_cost_adapter {
namespace {

auto on_a_copy(const std::shared_ptr<gpu::CountedKernel>& kernel, const Bindings& bindings) {
  return [kernel, before = memory(bindings), after = memory_after(bindings),
          warps = counts(bindings), stream = bindings.stream] {
    gpu::check(cudaMemcpyAsync(after.data(), before.data(), before.size(), cudaMemcpyDeviceToDevice,
                               stream));
    (*kernel)(after, warps, stream);
  };
}

}  // namespace

extern "C" void reprise_define_gpu(Workload& workload) {
  workload.bind("instrumented", [](const Setup& setup, const Bindings& bindings) {
    return on_a_copy(std::make_shared<gpu::CountedKernel>(setup.kernel, setup.launch), bindings);
  });
  workload.bind("original", [](const Setup& setup, const Bindings& bindings) {
    return on_a_copy(
        std::make_shared<gpu::CountedKernel>(setup.kernel, setup.launch, setup.original), bindings);
  });
}

}  // namespace reprise::harness::kernel_cost_adapter
