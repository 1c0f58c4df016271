#include "gpu/tebd/evolve.hpp"
#include "harness/workloads/tebd/setup.hpp"

namespace reprise::harness::tebd_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::SvdChoice choice) {
    return [=](const Setup& setup, const Bindings& bindings) {
      void* scratch = bindings.scratch(gpu::tebd_scratch_bytes(setup.evolution, choice));
      return setup.evolution.with_scalar([&]<class T>(T) {
        return make_evolver(setup, bindings,
                            [&setup, choice, scratch, run = setup.run_of<T>(bindings, bindings),
                             stream = bindings.stream](tebd::Steps steps) {
                              gpu::evolve_tebd(run, setup.evolution, steps, choice, scratch,
                                               stream);
                            });
      });
    };
  };
  // A run queues too many launches to wait behind the spin gate.
  workload.bind("tuned", with(std::nullopt), synchronising);
  workload.bind("fused", with(gpu::SvdDesign::fused), synchronising);
}

}  // namespace reprise::harness::tebd_adapter
