// All that the rest of the harness asks of a GPU. Defined only in a build with CUDA.
#pragma once

#include <memory>

#include "harness/measure/rig.hpp"
#include "harness/measure/sampling.hpp"

namespace reprise::harness {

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

std::unique_ptr<Rig> make_device_rig(const Plan& plan, const Arrays& inputs, const Units& units,
                                     const SamplingLimits& limits = {});

// One call, on memory of the exact sizes whose outputs are left uninitialised. Guard zones and
// poison would hide faults from compute-sanitizer.
void run_unguarded(const Plan& plan, const Arrays& inputs);

// After an illegal access, every later CUDA call in the process fails.
bool device_is_usable();

}  // namespace reprise::harness
