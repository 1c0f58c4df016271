#include "gpu/trg/hotrg.hpp"
#include "harness/workloads/trg/runners.hpp"

namespace reprise::harness::trg_adapter {

Plan gpu_plan(const Setup& setup, const std::string& implementation, int sectors) {
  using enum gpu::HotrgDesign;
  const gpu::HotrgPlan job{setup.schedule, setup.impurities,
                           implementation == "paper"  ? whole_svd
                           : implementation == "eigh" ? whole_eigh
                                                      : tuned,
                           sectors};
  return setup.with_scalar([&]<class T>(T) {
    return Plan{.outputs = setup.output_specs(),
                .work = count_work(setup, sectors),
                .synchronises = true,
                .repeatable = job.design == tuned,
                .set_up =
                    [&setup, job](const Bindings& bindings) {
                      void* scratch = bindings.scratch(gpu::Hotrg<T>::scratch_bytes(job));
                      auto engine = std::make_shared<gpu::Hotrg<T>>(job, scratch, bindings.stream);
                      return make_scan_runner<T>(setup, bindings,
                                                 std::bind_front(&gpu::Hotrg<T>::run, engine));
                    },
                .working_bytes = gpu::hotrg_memory_bytes<T>(job)};
  });
}

}  // namespace reprise::harness::trg_adapter
