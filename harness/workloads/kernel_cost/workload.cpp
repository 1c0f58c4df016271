#include "harness/workloads/kernel_cost/setup.hpp"

namespace reprise::harness {
namespace {

using kernel_cost_adapter::Setup;

class Counting : public Problem {
 public:
  Counting(Parameters& parameters, std::uint64_t seed) : setup_(parameters, seed) {}

  Specs input_specs() const override { return {{"memory", setup_.memory_spec()}}; }
  Arrays make_inputs() override { return {{"memory", setup_.make_memory()}}; }
  std::vector<std::string> programs() const override { return setup_.users_files; }

  Plan plan(const Implementation& implementation) const override {
    const std::int64_t blocks = setup_.launch.grid.count();
    const auto bytes = static_cast<double>(setup_.memory_bytes);
    Plan plan{.outputs = {{"memory_after", setup_.memory_spec()}},
              .work = {static_cast<double>(blocks * setup_.launch.block.warps()),
                       "warps/s",
                       {{resource::write, bytes}}}};
    const bool counts = implementation.role != Role::peer;
    if (counts) plan.outputs["counts"] = setup_.counts_spec();
    if (!counts && setup_.original.empty()) plan.unsupported = "it runs only the built-in kernels";
    if (implementation.processor == Processor::cpu) {
      plan.outputs["span"] = {DType::i64, {blocks}};
      plan.set_up = [this](const Bindings& bindings) {
        return make_reporting_runner(
            [=, this](const Progress& progress) { run_simulator(setup_, bindings, progress); });
      };
    } else if constexpr (built_with_cuda) {
      plan.set_up = [this](const Bindings& bindings) { return gpu_runner(setup_, bindings); };
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    return kernel_cost_adapter::judge(setup_, evidence);
  }
  Division division() const override {
    return {Division::Kind::units, setup_.launch.grid.count(), "blocks"};
  }
  Specs port_outputs() const override { return {{"counts", setup_.counts_spec()}}; }

 private:
  Setup setup_;
};

}  // namespace

Workload kernel_cost_workload() {
  return {
      .name = "kernel-cost",
      .summary =
          "Counts a CUDA kernel's sectors, bank conflicts and divergences, and checks their bounds",
      .paper =
          "Muller and Hoffmann, Modeling and Analyzing Evaluation Cost of CUDA Kernels, POPL 2021",
      .parameters = kernel_cost_adapter::declared_parameters(),
      .inputs = {{"memory",
                  "The bytes of the kernel's arrays, in order, each from a multiple of 256"}},
      .outputs = {{"counts", "[block, warp, 4]: sectors, conflicts, divergences and steps"},
                  {"memory_after", "The arrays as the kernel leaves them"},
                  {"span", "[block]: its longest path, from the simulator alone"}},
      .observables = {{"sectors",
                       "The most of any warp. Likewise conflicts, divergences and steps"},
                      {"sectors_bound", "The static bound at this launch. Likewise for the others"},
                      {"all_sectors", "The sum over the grid. Likewise for the others"},
                      {"error_percent",
                       "Of the paper's kernels: the most that a warp uses of a published bound"},
                      {"work", "The most steps of any block"},
                      {"span", "The longest path of any block, in steps"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false,
                           "The paper's semantics, a warp at a time"},
                          {"instrumented", Role::gpu, Processor::gpu, false,
                           "The kernel runs, and counts its own events"},
                          {"original", Role::peer, Processor::gpu, false,
                           "The kernel as written, which counts nothing"}},
      .prepare = [](Parameters& parameters,
                    std::uint64_t seed) { return std::make_unique<Counting>(parameters, seed); },
      .porting = {.outputs = {{"counts",
                               "[block, warp, 4]: sectors, conflicts, divergences and steps"}}},
      .capacity_parameter = "elements",
      .also_shown = {"conflicts", "divergences"},
  };
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::kernel_cost_workload();
}
