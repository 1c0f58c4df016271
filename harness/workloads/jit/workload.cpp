#include <fmt/format.h>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/jit/setup.hpp"
#include "reference/jit/map.hpp"
#include "reference/jit/unfused.hpp"

namespace reprise::harness {
namespace jit_adapter {
namespace {

// Each pass is compiled apart.
constexpr std::size_t max_unfused_steps = 100;

class Evaluation : public Problem {
 public:
  Evaluation(Parameters& parameters, std::uint64_t seed)
      : setup_(parameters, seed), times_start_(parameters.boolean("startup")) {}

  Specs input_specs() const override { return setup_.input_specs(); }
  Arrays make_inputs() override { return setup_.make_inputs(); }

  Plan plan(const Implementation& implementation) const override {
    const double read = total_bytes(input_specs());
    const auto written = static_cast<double>(setup_.result_spec().bytes());
    Plan plan{.unsupported = obstacle(implementation.name),
              .outputs = {{"result", setup_.result_spec()}},
              // Reads and writes share one bus, but writes may end in the cache.
              .work = {read + written,
                       "bytes/s",
                       {{resource::read, read}, {resource::write, read + written}}},
              .repeatable = true,
              .set_up = std::bind_front(&Evaluation::set_up, this, implementation)};
    if (implementation.name == "unfused" && plan.unsupported.empty()) {
      for (const jit::Element element : unfuse(setup_.program()).temporaries) {
        plan.working_bytes += static_cast<double>(jit::Data{setup_.sides()}.count()) *
                              setup_.program().bytes_of(element);
      }
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override { return judge_port(evidence, {}); }

  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    const DType own = setup_.program().precision == jit::Precision::f32 ? DType::f32 : DType::f64;
    return judge_result(setup_, evidence,
                        std::max(roundoff_of(own), roundoff_of(precision.value_or(own))));
  }

 private:
  std::string obstacle(const std::string& name) const {
    if (name == "unfused" && setup_.program().code.size() > max_unfused_steps)
      return fmt::format("the formula has over {} steps", max_unfused_steps);
    if (name != "loop" && name != "cuda-c" && name != "cub") return "";
    const std::optional<jit::Example> example = setup_.example();
    if (!example) return "it is written for the examples alone, with their types";
    if (name != "loop" && setup_.sides()[2] % 4 != 0) return "it takes rows of a multiple of 4";
    if (name != "cub" || example == jit::Example::reduction) return "";
    if constexpr (built_with_cuda) {
      if (!cub_can_map()) return "this CUB has no DeviceTransform";
    }
    return example == jit::Example::map || example == jit::Example::nn ? "" : "CUB has no stencils";
  }

  std::unique_ptr<Runner> set_up(const Implementation& implementation,
                                 const Bindings& bindings) const {
    if constexpr (built_with_cuda) {
      if (implementation.processor == Processor::gpu)
        return set_up_gpu(setup_, implementation.name, times_start_, bindings);
    }
    const jit::Data data = setup_.data(bindings.inputs);
    void* result = bindings.outputs.at("result").data;
    if (implementation.name == "loop")
      return make_runner(
          [=, example = *setup_.example()] { reference::run_loop(example, data, result); });
    return make_runner([=, this] {
      try {
        reference::map(setup_.program(), data, result);
      } catch (const std::overflow_error& error) {
        throw InputError(
            fmt::format("formula overflows: {}. Save an array as int64", error.what()));
      }
    });
  }

  Setup setup_;
  bool times_start_;
};

}  // namespace
}  // namespace jit_adapter

Workload jit_workload() {
  return {
      .name = "jit",
      .summary = "A formula over arrays, compiled at run time into one kernel",
      .paper = "Besard, Foket and De Sutter, IEEE TPDS 30(4), 827 (2019), arXiv:1712.03112",
      .parameters = jit_adapter::parameters(),
      .inputs = {{"a", "Each array of the formula has its own name; these are the default one's"},
                 {"b", "All have one shape"}},
      .outputs = {{"result",
                   "A reduction's is 64-bit. A dual one has a last axis of value and slope"}},
      .observables = {{"result", "If it is one number, or the real part of one"},
                      {"result_imag", "Of a complex result"},
                      {"slope", "Of a dual result; slope_imag too if it is complex"},
                      {"cold_compile_seconds", "With startup: from the program to a loaded kernel"},
                      {"disk_hit_seconds", "The same, from the cache on disk"},
                      {"memory_hit_seconds", "The same, from the cache in memory"},
                      {"launch_seconds", "With startup: the host's time to queue one call"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false,
            "Interpreted, 256 elements at a time"},
           {"loop", Role::reference, Processor::cpu, false, "An example, in plain C++"},
           {.name = "tuned", .summary = "Specialised and fused, by NVRTC: the paper's idea"},
           {.name = "unfused", .summary = "A kernel for each operation, as an array library has"},
           {.name = "cuda-c",
            .role = Role::peer,
            .summary = "An example, written by hand for nvcc"},
           {.name = "cub",
            .role = Role::peer,
            .summary = "An example, by CUB's transform or reduce"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return std::make_unique<jit_adapter::Evaluation>(parameters, seed);
          },
      .also_shown = {"result_imag", "slope", "slope_imag", "cold_compile_seconds",
                     "disk_hit_seconds", "memory_hit_seconds", "launch_seconds"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::jit_workload();
}
