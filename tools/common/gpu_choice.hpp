// For a workload's own program that uses the CPU where it finds no GPU.
#pragma once

#include <CLI/CLI.hpp>

#include <iostream>

#include "harness/core/device/device.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {

struct GpuChoice {
  void add_to(CLI::App& app) {
    app.add_option("--device", device, "The GPU's number")->check(CLI::NonNegativeNumber);
    app.add_flag("--require-gpu", is_required, "Never fall back to the CPU");
  }

  // Returns whether the GPU is selected. If not, it says why, or throws that if one is required.
  bool select(const char* program) const {
    try {
      select_device(device);
      return true;
    } catch (const EnvironmentError& error) {
      if (is_required) throw;
      std::cerr << program << ": using the CPU, as " << error.what() << "\n";
      return false;
    }
  }

  int device = 0;
  bool is_required = false;
};

}  // namespace reprise::harness
