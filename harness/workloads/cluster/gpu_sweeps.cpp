#include "gpu/cluster/cluster.hpp"
#include "harness/workloads/cluster/setup.hpp"

namespace reprise::harness::cluster_adapter {

Sweeps gpu_sweeps(const cluster::Ensemble& ensemble, const std::string& implementation,
                  const Bindings& bindings) {
  const auto labelling = static_cast<gpu::Labelling>(
      index_of_name("implementation", implementation, {"tuned", "komura", "kalentev", "hawick"}));
  void* scratch =
      bindings.scratch(gpu::cluster_scratch_bytes(ensemble.lattice, ensemble.chains(), labelling));
  return [=, stream = bindings.stream](std::uint8_t* spins, std::int64_t first, std::int64_t count,
                                       cluster::Tally* tallies) {
    gpu::swendsen_wang(ensemble, spins, first, count, tallies, labelling, scratch, stream);
  };
}

}  // namespace reprise::harness::cluster_adapter
