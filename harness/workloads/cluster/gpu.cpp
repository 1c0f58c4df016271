#include "gpu/cluster/cluster.hpp"
#include "harness/workloads/cluster/setup.hpp"

namespace reprise::harness::cluster_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::Labelling labelling) {
    return [=](const Setup& setup, const Bindings& bindings) {
      const cluster::Ensemble ensemble = setup.ensemble(bindings.inputs);
      void* scratch =
          bindings.scratch(gpu::cluster_scratch_bytes(setup.lattice, setup.chains(), labelling));
      return make_chains(setup, bindings,
                         [=, stream = bindings.stream](const cluster::Sweeps& sweeps) {
                           gpu::swendsen_wang(sweeps, ensemble, labelling, scratch, stream);
                         });
    };
  };
  workload.bind("tuned", with(gpu::Labelling::tuned), synchronising);
  workload.bind("komura", with(gpu::Labelling::komura), synchronising);
  workload.bind("kalentev", with(gpu::Labelling::kalentev), synchronising);
  workload.bind("hawick", with(gpu::Labelling::hawick), synchronising);
}

}  // namespace reprise::harness::cluster_adapter
