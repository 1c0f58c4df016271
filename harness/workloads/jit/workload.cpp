#include <fmt/format.h>

#include "harness/workloads/jit/setup.hpp"
#include "reference/jit/map.hpp"

namespace reprise::harness::jit_adapter {

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "A formula over arrays, compiled at run time into one kernel";
  workload.paper = "Besard, Foket and De Sutter, IEEE TPDS 30(4), 827 (2019), arXiv:1712.03112";
  workload.cases<Params, Setup>();
  workload.inputs = {
      {"a", "Each array of the formula has its own name; these are the default one's"},
      {"b", "All have one shape"}};
  workload.outputs = {result};
  workload.observables = {
      {"result", "If it is one number, or the real part of one"},
      {"result_imag", "Of a complex result"},
      {"slope", "Of a dual result; slope_imag too if it is complex"},
      {"cold_compile_seconds", "With startup: from the program to a loaded kernel"},
      {"disk_hit_seconds", "The same, from the cache on disk"},
      {"memory_hit_seconds", "The same, from the cache in memory"},
      {"launch_seconds", "With startup: the host's time to queue one call"}};
  workload.also_shown = {"result_imag",      "slope",
                         "slope_imag",       "cold_compile_seconds",
                         "disk_hit_seconds", "memory_hit_seconds",
                         "launch_seconds"};
  workload.implementations = {
      serial("reference", "Interpreted, 256 elements at a time"),
      serial("loop", "An example, in plain C++"),
      on_gpu("tuned", "Specialised and fused, by NVRTC: the paper's idea"),
      on_gpu("unfused", "A kernel for each operation, as an array library has"),
      peer("cuda-c", Processor::gpu, "An example, written by hand for nvcc"),
      peer("cub", Processor::gpu, "An example, by CUB's transform or reduce")};
  workload.bind("reference", [](const Setup& setup, const Bindings& bindings) {
    return [&setup, data = setup.data(bindings.inputs), out = result.in(bindings).data] {
      try {
        reference::map(setup.program(), data, out);
      } catch (const std::overflow_error& error) {
        throw InputError(
            fmt::format("formula overflows: {}. Save an array as int64", error.what()));
      }
    };
  });
  workload.bind("loop", [](const Setup& setup, const Bindings& bindings) {
    return std::bind_front(reference::run_by_hand, setup.example, setup.data(bindings.inputs),
                           result.in(bindings).data);
  });
}

}  // namespace reprise::harness::jit_adapter
