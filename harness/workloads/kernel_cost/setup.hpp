// One case: a kernel, its launch and its arrays.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "reference/kernel_cost/counted_kernel.hpp"
#include "reference/kernel_cost/launch.hpp"

namespace reprise::harness::kernel_cost_adapter {

inline constexpr Input<std::byte, std::uint8_t> memory{
    "memory", "The bytes of the kernel's arrays, in order, each from a multiple of 256"};
inline constexpr Output<kernel_cost::Costs, std::int64_t> counts{
    "counts", "[block, warp, 4]: sectors, conflicts, divergences and steps"};
inline constexpr Output<std::byte, std::uint8_t> memory_after{
    "memory_after", "The arrays as the kernel leaves them"};
inline constexpr Output<std::int64_t> spans{"span",
                                            "[block]: its longest path, from the simulator alone"};

inline constexpr std::int64_t most_shared_bytes = 227 << 10;

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;

  std::optional<std::string> source =
      file(&source, "source", "A CUDA file. Unset: our versions of the paper's kernels");
  std::string name = text(&name, "kernel", unset, "Its name. Unset: the first in the file");
  std::string includes =
      text(&includes, "include", unset, "Folders of headers, with ; between them");
  std::string defines = text(&defines, "define", unset, "Macros, as in TILE=16;FAST");
  std::string block = text(&block, "block", "256", "Threads in a block, as in 256 or 32x32");
  std::string grid = text(&grid, "grid", "4", "Blocks, written likewise");
  std::int64_t shared =
      number(&shared, "shared", "0", {0, most_shared_bytes}, "Bytes of dynamic shared memory");
  std::int64_t elements =
      number(&elements, "elements", "65536", {1, 1e11}, "Of each array that the kernel is given");
  std::int64_t data_limit = number(&data_limit, "data_limit", "4", {1, 1e9},
                                   "The arrays hold random whole numbers under this");
  std::int64_t latency =
      number(&latency, "latency", "100", {0, 1e6}, "Steps that a global access adds to the span");
  std::int64_t step_limit = number(&step_limit, "step_limit", "1e8", {1, 1e13},
                                   "Statements that the simulator gives a block");
  std::string any = text(&any, any_name, unset,
                         "A scalar parameter of the kernel. `n` defaults to the number of threads");
};

struct Setup : Params {
  // Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  kernel_cost::Kernel kernel;
  kernel_cost::Launch launch;
  std::string original;  // The text of a built-in kernel's file.
  std::vector<std::string> users_files;
  std::int64_t memory_bytes = 0;                           // Of all arrays, one after another.
  mutable std::optional<kernel_cost::BoundValues> bounds;  // Found by the first check.

 private:
  void choose_kernel();
  void take_arguments();
};

// Computes the bound units, on a copy of the input.
void run_simulator(const Setup& setup, const Bindings& bindings, const Progress& progress);
void declare_checks(const Setup& setup, Problem& problem);

}  // namespace reprise::harness::kernel_cost_adapter
