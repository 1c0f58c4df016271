#include "gpu/heat/run.hpp"
#include "gpu/heat/solver.hpp"
#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::HeatKernel kernel) {
    return [=](const Setup& setup, Plan& plan) {
      const heat::Conduction& conduction = setup.experiment.conduction;
      if (kernel == gpu::HeatKernel::tuned && !gpu::HeatWalk::fits_tuned(conduction.box))
        plan.unsupported = "the volume's layers are too large for a 32-bit index; use `branching`";
      plan.working_bytes += static_cast<double>(gpu::HeatWalk::device_bytes(
          conduction.box, static_cast<int>(conduction.materials.size()), kernel));
      plan.set_up = [&setup, kernel](const Bindings& bindings) {
        const std::int64_t bytes = gpu::heat_scratch_bytes(setup.experiment);
        void* scratch = bytes > 0 ? bindings.scratch(bytes) : nullptr;
        return make_walk(setup, bindings,
                         std::make_unique<gpu::HeatRun>(setup.arrays(bindings), setup.experiment,
                                                        kernel, scratch, bindings.stream));
      };
    };
  };
  workload.bind("tuned", with(gpu::HeatKernel::tuned));
  workload.bind(
      "tuned",
      [](const Solve& solve, const Bindings& bindings) {
        const auto solver = std::make_shared<gpu::HeatSolver>(solve.medium);
        return solve.runner(
            bindings, [solver, stream = bindings.stream](auto voxel_phases, const auto& fields,
                                                         const Progress& progress) {
              return solver->solve(voxel_phases, fields, stream, progress);
            });
      },
      synchronising);
  workload.bind("naive", with(gpu::HeatKernel::naive));
  workload.bind("memory", with(gpu::HeatKernel::memory));
  workload.bind("branching", with(gpu::HeatKernel::branching));
}

}  // namespace reprise::harness::heat_adapter
