// One case: a kernel, its launch and its arrays.
#pragma once

#include <optional>
#include <string>

#include "harness/core/workload/workload.hpp"
#include "reference/kernel_cost/bounds.hpp"
#include "reference/kernel_cost/simulator.hpp"

namespace reprise::harness::kernel_cost_adapter {

std::vector<Parameter> declared_parameters();

struct Setup {
  // Throws InputError.
  Setup(Parameters& parameters, std::uint64_t seed);

  // All arrays, one after another.
  ArraySpec memory_spec() const { return {DType::u8, {memory_bytes}}; }
  ArraySpec counts_spec() const {
    return {DType::i64,
            {launch.grid.count(), launch.block.warps(), std::ssize(kernel_cost::metrics)}};
  }
  Array make_memory() const;
  // At this launch, of the bounds that hold for any.
  const kernel_cost::ByMetric<std::optional<double>>& bounds() const;

  kernel_cost::Kernel kernel;
  kernel_cost::Launch launch;
  kernel_cost::SimulatorOptions options;
  std::string original;  // The text of a built-in kernel's file.
  std::vector<std::string> users_files;
  std::int64_t memory_bytes = 0;
  std::int64_t data_limit = 0;
  std::uint64_t seed = 0;

 private:
  void choose_kernel(const Parameters& parameters);
  void take_arguments(Parameters& parameters);

  mutable std::optional<kernel_cost::ByMetric<std::optional<double>>> bounds_;
};

// Computes the bound units, on a copy of the input.
void run_simulator(const Setup& setup, const Bindings& bindings, const Progress& progress);
std::unique_ptr<Runner> gpu_runner(const Setup& setup, const Bindings& bindings);

Verdict judge(const Setup& setup, const Evidence& evidence);

}  // namespace reprise::harness::kernel_cost_adapter
