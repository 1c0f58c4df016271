#include "gpu/muca/walkers.hpp"
#include "harness/workloads/muca/setup.hpp"

namespace reprise::harness::muca_adapter {

std::unique_ptr<muca::Walkers> gpu_walkers(const muca::Settings& settings, bool papers_design,
                                           const Bindings& bindings) {
  const gpu::MucaDesign design = papers_design ? gpu::MucaDesign::paper : gpu::MucaDesign::tuned;
  if (!papers_design) gpu::require_tuned_walkers(settings);
  return gpu::make_walkers(settings, bindings.outputs.at("spins").values<std::uint32_t>().data(),
                           design, bindings.scratch(gpu::walkers_scratch_bytes(settings, design)),
                           bindings.stream);
}

}  // namespace reprise::harness::muca_adapter
