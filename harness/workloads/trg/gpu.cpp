#include "gpu/trg/hotrg.hpp"
#include "harness/workloads/trg/setup.hpp"

namespace reprise::harness::trg_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  using enum gpu::HotrgDesign;
  const auto by = [](gpu::HotrgDesign design, bool in_blocks = false) {
    return [=](const Setup& setup, Plan& plan) {
      const trg::Scan& scan = setup.scan;
      const gpu::HotrgPlan job{scan.schedule, scan.impurities, design,
                               in_blocks ? scan.sectors() : 1};
      plan.repeatable = design == tuned;
      setup.with_scalar([&]<class T>(T) {
        plan.working_bytes = gpu::hotrg_memory_bytes<T>(job);
        plan.set_up = [&setup, job](const Bindings& bindings) {
          void* scratch = bindings.scratch(gpu::Hotrg<T>::scratch_bytes(job));
          const auto hotrg = std::make_shared<gpu::Hotrg<T>>(job, scratch, bindings.stream);
          return make_scan_runner<T>(setup, bindings, std::bind_front(&gpu::Hotrg<T>::run, hotrg));
        };
      });
    };
  };
  workload.bind("tuned", by(tuned), synchronising);
  workload.bind(symmetric, by(tuned, true), synchronising);
  workload.bind("paper", by(whole_svd), synchronising);
  workload.bind("eigh", by(whole_eigh), synchronising);
}

}  // namespace reprise::harness::trg_adapter
