// The processors that a time was taken on. Members are named as in a report's JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/core/measure/work.hpp"

namespace reprise::harness {

struct GpuInfo {
  std::string name;
  int device = 0;
  std::string compute_capability;
  int multiprocessors = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t l2_bytes = 0;
  double sm_clock_hz = 0;
  std::optional<std::string> driver;
  std::string driver_cuda_version;
  ByResource ceilings;              // Measured.
  ByResource peaks;                 // From the data sheet: clocks times widths.
  std::optional<std::string> busy;  // Other work, for which no ceiling or idle power was measured.
};

struct EnergySource {
  std::optional<std::string> source;
  std::optional<std::string> reason;  // Why there is none.
  std::optional<double> idle_watts;
};

struct Machine {
  std::optional<GpuInfo> gpu;
  std::optional<std::string> no_gpu_reason;
  std::string cpu;
  int cores = 0;
  EnergySource gpu_energy;
  EnergySource cpu_energy;
};

// What times depend on.
inline std::string hardware_of(const Machine& machine) {
  return (machine.gpu ? machine.gpu->name : "no GPU") + " with " + machine.cpu;
}

}  // namespace reprise::harness
