#include "gpu/spin/solver.hpp"
#include "harness/workloads/spin/setup.hpp"

namespace reprise::harness::spin_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::SpinDesign design) {
    return [design](const Setup& setup, Plan& plan) {
      const bool is_papers = design == gpu::SpinDesign::paper;
      const std::int64_t bytes = gpu::SpinSolver::scratch_bytes(
          setup.model_for(is_papers), setup.sweep.members(), design, setup.kept != "final");
      plan.working_bytes = static_cast<double>(bytes);
      // The model is taken anew, as a plan may be made before its edges are found.
      plan.set_up = [=, &setup](const Bindings& bindings) {
        gpu::KernelCache& cache = gpu::KernelCache::of_this_thread();
        return make_runner(
            [solver =
                 gpu::SpinSolver(cache, setup.model_for(is_papers), setup.sweep.members(), design),
             inputs = inputs_of(bindings), outputs = outputs_of(bindings),
             scratch = bytes == 0 ? nullptr : bindings.scratch(bytes),
             stream = bindings.stream]() mutable { solver(inputs, outputs, scratch, stream); });
      };
    };
  };
  workload.bind("tuned", with(gpu::SpinDesign::tuned));
  workload.bind("paper", with(gpu::SpinDesign::paper));
}

}  // namespace reprise::harness::spin_adapter
