#include "harness/workloads/anneal/gpu_population.hpp"

#include "gpu/anneal/population.hpp"

namespace reprise::harness::anneal_adapter {

std::unique_ptr<anneal::Population> gpu_population(const anneal::Settings& settings,
                                                   const anneal::Record& record, bool papers_design,
                                                   const Bindings& bindings) {
  return gpu::make_population(
      settings, record, papers_design ? gpu::AnnealDesign::paper : gpu::AnnealDesign::tuned,
      bindings.scratch(gpu::population_scratch_bytes(settings)), bindings.stream);
}

}  // namespace reprise::harness::anneal_adapter
