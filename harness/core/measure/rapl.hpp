// The energy of the CPU's packages, from Linux's powercap files.
#pragma once

#include "harness/core/measure/energy.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// Throws EnvironmentError with the reason if there is no readable counter. The files wrap every
// few minutes under load, so read the counter more often than that.
EnergyCounter open_rapl(const Path& powercap = "/sys/class/powercap");

}  // namespace reprise::harness
