#pragma once

#include "harness/core/workload/runner.hpp"
#include "reference/jit/loops.hpp"

namespace reprise::harness::jit_adapter {

bool cub_can_map();
std::unique_ptr<Runner> set_up_cub(jit::Example example, const jit::Data& data, void* result,
                                   const Bindings& bindings);

}  // namespace reprise::harness::jit_adapter
