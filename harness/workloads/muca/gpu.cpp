#include "gpu/muca/walkers.hpp"
#include "harness/workloads/muca/setup.hpp"

namespace reprise::harness::muca_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::MucaDesign design) {
    return [=](const Setup& setup, const Bindings& bindings) {
      const muca::Settings settings = setup.settings();
      if (design == gpu::MucaDesign::tuned) gpu::require_tuned_walkers(settings);
      void* scratch = bindings.scratch(gpu::walkers_scratch_bytes(settings, design));
      return make_sampler(
          setup, bindings,
          gpu::make_walkers(settings, spins(bindings).data(), design, scratch, bindings.stream));
    };
  };
  workload.bind("tuned", with(gpu::MucaDesign::tuned));
  workload.bind("paper", with(gpu::MucaDesign::paper));
}

}  // namespace reprise::harness::muca_adapter
