#include "gpu/spin/solver.hpp"
#include "harness/workloads/spin/setup.hpp"

namespace reprise::harness::spin_adapter {
namespace {

gpu::SpinDesign design_of(const Implementation& implementation) {
  return implementation.from_paper ? gpu::SpinDesign::paper : gpu::SpinDesign::tuned;
}

}  // namespace

double gpu_working_bytes(const Setup& setup, const Implementation& implementation) {
  return static_cast<double>(
      gpu::SpinSolver::scratch_bytes(setup.model_for(implementation), setup.sweep.members(),
                                     design_of(implementation), setup.keep != "final"));
}

std::unique_ptr<Runner> set_up_gpu(const Setup& setup, const Implementation& implementation,
                                   const Bindings& bindings) {
  gpu::KernelCache cache(gpu::KernelCache::usual_folder());
  return make_runner(
      [solver = gpu::SpinSolver(cache, setup.model_for(implementation), setup.sweep.members(),
                                design_of(implementation)),
       inputs = inputs_of(bindings.inputs), outputs = outputs_of(bindings.outputs),
       scratch =
           bindings.scratch(static_cast<std::int64_t>(gpu_working_bytes(setup, implementation))),
       stream = bindings.stream]() mutable { solver(inputs, outputs, scratch, stream); });
}

}  // namespace reprise::harness::spin_adapter
