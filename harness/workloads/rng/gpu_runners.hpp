// Defined only in a build with CUDA.
#pragma once

#include <memory>
#include <string>

#include "harness/core/workload/runner.hpp"
#include "reference/rng/generators.hpp"

namespace reprise::harness::rng_adapter {

template <class Action>
decltype(auto) with_output_type(DType dtype, const Action& action) {
  return with_type<std::uint32_t, float, double>(dtype, action);
}

std::unique_ptr<Runner> make_gpu_runner(const std::string& implementation, const rng::State& state,
                                        const Bindings& bindings);

}  // namespace reprise::harness::rng_adapter
