#include "gpu/gpe/evolution.hpp"
#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::CondensateKernel kernel) {
    return [=](const Setup& setup, Plan& plan) {
      plan.working_bytes =
          static_cast<double>(gpu::condensate_bytes(setup.model, setup.is_real_time, kernel));
      plan.set_up = [&setup, kernel](const Bindings& bindings) {
        void* scratch = bindings.scratch(gpu::condensate_scratch_bytes());
        return make_evolution<gpu::CondensateRun>(setup, bindings, kernel, scratch,
                                                  bindings.stream);
      };
    };
  };
  workload.bind("tuned", with(gpu::CondensateKernel::tuned), synchronising);
  workload.bind("paper", with(gpu::CondensateKernel::paper), synchronising);
}

}  // namespace reprise::harness::gpe_adapter
