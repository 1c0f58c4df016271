#include "gpu/sde/kuramoto.hpp"
#include "gpu/sde/paths.hpp"
#include "harness/workloads/sde/kuramoto.hpp"
#include "harness/workloads/sde/paths.hpp"

namespace reprise::harness::sde_adapter {

std::unique_ptr<Runner> set_up_gpu(const Paths& setup, const Implementation& implementation,
                                   const Bindings& bindings) {
  gpu::KernelCache cache(gpu::KernelCache::usual_folder());
  const gpu::PathSolver solver(
      cache, setup.system, setup.ensemble,
      implementation.from_paper ? gpu::PathDesign::paper : gpu::PathDesign::tuned);
  return make_reporting_runner(
      [solver, inputs = inputs_of(bindings.inputs), outputs = outputs_of(bindings.outputs),
       scratch = bindings.scratch(gpu::PathSolver::scratch_bytes(setup.system, setup.ensemble)),
       stream = bindings.stream](const Progress& progress) {
        solver(inputs, outputs, scratch, stream, progress);
      });
}

Engine gpu_engine(const Population& setup, const Bindings& bindings) {
  void* scratch = bindings.scratch(gpu::kuramoto_scratch_bytes(setup.kuramoto));
  cudaStream_t stream = bindings.stream;
  return with_type<float, double>(setup.dtype, [&]<class Real>(Real) {
    const auto arrays = oscillators_of<Real>(bindings);
    return Engine{[=, &setup](std::int64_t first, std::int64_t count) {
                    gpu::advance_kuramoto(setup.kuramoto, arrays, first, count, scratch, stream);
                  },
                  [=, &setup](std::int64_t* counts) {
                    gpu::count_phases(setup.kuramoto, arrays.phases, setup.bins,
                                      setup.histogram_stride(), counts, stream);
                  }};
  });
}

}  // namespace reprise::harness::sde_adapter
