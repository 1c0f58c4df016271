// All that the rest of the harness asks of a GPU. A build without CUDA has no device to select.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/core/measure/machine.hpp"

namespace reprise::harness {

inline constexpr auto no_cuda_reason =
    "this build has no GPU code: install the CUDA toolkit and rebuild";

// Throws EnvironmentError with the reason if this build cannot run on that device.
void select_device(int device);

// Of the selected device, without ceilings.
GpuInfo describe_device();
EnergySource probe_device_energy();
ByResource measure_ceilings();

// An OtherWork::Look, for the selected device.
std::optional<std::string> find_other_work(double seconds_back);
// Zero if the driver does not tell them from us.
std::uint64_t memory_of_others();

// After an illegal access, every later CUDA call in the process fails.
bool device_is_usable();

}  // namespace reprise::harness
