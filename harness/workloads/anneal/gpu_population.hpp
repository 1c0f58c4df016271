#pragma once

#include <memory>

#include "harness/core/workload/runner.hpp"
#include "reference/anneal/population.hpp"

namespace reprise::harness::anneal_adapter {

// Defined only in a build with CUDA.
std::unique_ptr<anneal::Population> gpu_population(const anneal::Settings& settings,
                                                   const anneal::Record& record, bool papers_design,
                                                   const Bindings& bindings);

}  // namespace reprise::harness::anneal_adapter
