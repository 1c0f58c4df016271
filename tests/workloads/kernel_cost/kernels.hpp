// Kernels and memory for the tests.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/workloads/kernel_cost/source.hpp"
#include "reference/kernel_cost/bounds.hpp"
#include "reference/kernel_cost/counted_kernel.hpp"

namespace reprise::kernel_cost {

namespace adapter = harness::kernel_cost_adapter;

inline adapter::LoweredSource lower_text(const std::string& text) {
  const harness::TemporaryFolder folder;
  harness::write_atomically(folder.path() / "test.cu", {text});
  return adapter::lower_source({folder.path() / "test.cu"});
}

inline Kernel only_kernel(const std::string& text) {
  const adapter::LoweredKernel lowered = lower_text(text).kernels.front();
  if (!lowered.refusal.empty()) throw std::runtime_error(lowered.refusal);
  return lowered.kernel;
}

inline Kernel paper_kernel(const std::string& name) {
  const std::string lines = harness::read_file(
      harness::datasets_folder() / "kernel-cost/paper.lowered", adapter::max_source_bytes);
  return adapter::kernels_named(adapter::from_lines(lines), name).front().kernel;
}

inline std::string features_file() {
  return harness::datasets_folder() / "../tests/workloads/kernel_cost/features.inc";
}

// For the tests that read source, which a build may be unable to do.
class WithFrontEnd : public testing::Test {
  void SetUp() override {
    if (!adapter::can_read_source() || !has_solver()) GTEST_SKIP() << "no libclang or CLP";
  }
};

// Each int is from 0 to 3.
inline std::vector<std::byte> small_ints(std::int64_t count) {
  std::vector<int> values(count);
  std::mt19937 random(1);
  for (int& value : values) value = static_cast<int>(random() % 4);
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

// Every warp of the grid.
inline std::vector<Costs> simulate_all(const Kernel& kernel, const Launch& launch,
                                       std::span<std::byte> memory,
                                       const SimulatorOptions& options = {}) {
  std::vector<Costs> warps(launch.grid.count() * launch.block.warps());
  const reference::CountedKernel counted(kernel, launch, options);
  counted(memory, warps);
  return warps;
}

}  // namespace reprise::kernel_cost
