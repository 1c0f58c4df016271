// Kuramoto's model, whose oscillators all pull on each other.
#pragma once

#include "harness/workloads/sde/setup.hpp"

namespace reprise::harness::sde_adapter {

struct Population : Setup {
  Population(Parameters& parameters, std::uint64_t seed);

  Specs output_specs() const;
  // Between one member's histogram and the next one's.
  std::int64_t histogram_stride() const { return (ensemble.frames + 1) * bins; }

  sde::Kuramoto kuramoto;
  int bins;
  bool has_frequencies;
};

template <class Real>
sde::Oscillators<Real> oscillators_of(const Bindings& bindings) {
  return {data_of<Real>(bindings.outputs, "phases"), data_of<Real>(bindings.inputs, "frequencies"),
          data_of<double>(bindings.inputs, "constants"),
          data_of<double>(bindings.outputs, "field")};
}

// What differs between the processors.
struct Engine {
  std::function<void(std::int64_t first, std::int64_t count)> advance;
  std::function<void(std::int64_t* counts)> count_phases;
};

Engine gpu_engine(const Population& setup, const Bindings& bindings);

// The mean of r after the warm-up, with an error from blocks of time.
Estimate order_of(const Population& setup, const Arrays& outputs, std::int64_t member);
// Whether the order's blocks are too short to be independent, or follow a trend.
bool is_unsettled(const Population& setup, const Arrays& outputs, std::int64_t member);
Verdict judge_population(const Population& setup, const Evidence& evidence);

}  // namespace reprise::harness::sde_adapter
