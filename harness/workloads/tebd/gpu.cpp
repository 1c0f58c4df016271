#include "gpu/tebd/evolve.hpp"
#include "harness/workloads/tebd/setup.hpp"

namespace reprise::harness::tebd_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::SvdChoice choice, tebd::Method method = tebd::Method::plain) {
    return [=](const Setup& setup, Plan& plan) {
      // cuSOLVER does not promise the same bits.
      plan.repeatable = setup.square ? !setup.evolution.contracts_in_run
                                     : !gpu::is_wide(setup.evolution.chain_shape());
      plan.set_up = [&setup, choice, method](const Bindings& bindings) {
        const tebd::Evolution evolution = setup.by(method);
        void* scratch = bindings.scratch(gpu::tebd_scratch_bytes(evolution, choice));
        return evolution.with_scalar([&]<class T>(T) {
          const auto evolve = [=, run = setup.run_of<T>(bindings, bindings),
                               stream = bindings.stream](tebd::Steps steps) {
            gpu::evolve_tebd(run, evolution, steps, choice, scratch, stream);
          };
          return make_evolver(setup, bindings, evolve, method);
        });
      };
    };
  };
  // A run queues too many launches to wait behind the spin gate.
  workload.bind("tuned", with(std::nullopt), synchronising);
  workload.bind("symmetric", with(std::nullopt, tebd::Method::blocks), synchronising);
  workload.bind("fused", with(gpu::SvdDesign::fused), synchronising);
}

}  // namespace reprise::harness::tebd_adapter
