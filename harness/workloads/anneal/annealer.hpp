#pragma once

#include <memory>

#include "harness/core/workload/workload.hpp"
#include "reference/anneal/population.hpp"

namespace reprise::harness::anneal_adapter {

inline double flips_per_replica(const anneal::Settings& settings) {
  return static_cast<double>(settings.sweeps) * static_cast<double>(settings.lattice().sites());
}

// A Stepper, whose steps are temperatures. A sample stands for a larger run.
std::unique_ptr<Runner> make_annealer(const anneal::Settings& settings,
                                      const Implementation& implementation, bool is_sample,
                                      const Bindings& bindings);

}  // namespace reprise::harness::anneal_adapter
