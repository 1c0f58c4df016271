#include "gpu/sde/kuramoto.hpp"
#include "gpu/sde/paths.hpp"
#include "harness/workloads/sde/kuramoto.hpp"
#include "harness/workloads/sde/paths.hpp"

namespace reprise::harness::sde_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::PathDesign design) {
    return [design](const Paths& setup, const Bindings& bindings) {
      const gpu::PathSolver solver(gpu::KernelCache::of_this_thread(), setup.system, setup.ensemble,
                                   design);
      return make_reporting_runner(
          [solver, inputs = inputs_of(bindings), outputs = outputs_of(bindings),
           scratch = bindings.scratch(gpu::PathSolver::scratch_bytes(setup.system, setup.ensemble)),
           stream = bindings.stream](const Progress& progress) {
            solver(inputs, outputs, scratch, stream, progress);
          });
    };
  };
  workload.bind("tuned", with(gpu::PathDesign::tuned));
  workload.bind("paper", with(gpu::PathDesign::paper));
  workload.bind("tuned", [](const Population& setup, const Bindings& bindings) {
    const sde::Kuramoto model = setup.kuramoto();
    void* scratch = bindings.scratch(gpu::kuramoto_scratch_bytes(model));
    cudaStream_t stream = bindings.stream;
    return with_type<float, double>(setup.dtype, [&]<class Real>(Real) {
      const auto arrays = oscillators_of<Real>(bindings);
      return make_stepper(setup, bindings,
                          {[=](std::int64_t first, std::int64_t count) {
                             gpu::advance_kuramoto(model, arrays, first, count, scratch, stream);
                           },
                           [=, &setup](std::int64_t* counts) {
                             gpu::count_phases(model, arrays.phases, setup.bins,
                                               setup.histogram_stride(), counts, stream);
                           }});
    });
  });
}

}  // namespace reprise::harness::sde_adapter
