#pragma once

#include <memory>

#include "harness/core/workload/runner.hpp"
#include "reference/reduce/design.hpp"

namespace reprise::harness::reduce_adapter {

// In the order of the workload's implementations.
enum class Variant {
  reference,
  tuned,
  warp_shuffle,
  recurrence,
  recurrence_fp32,
  single_pass,
  split,
  cub,
  cub_fp32
};

// Defined only in a build with CUDA.
std::unique_ptr<Runner> set_up_on_gpu(Variant variant, const reduce::Design& design,
                                      const Bindings& bindings);
std::unique_ptr<Runner> set_up_cub(const Bindings& bindings);

// Calls action(T{}) with the element type of an input.
template <class Action>
decltype(auto) with_value_type(DType dtype, const Action& action) {
  return with_type<Float16, BFloat16, float, double>(dtype, action);
}

}  // namespace reprise::harness::reduce_adapter
