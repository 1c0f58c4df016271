// A spec as a workload, whose reference is the user's own command.
#pragma once

#include "harness/ports/port.hpp"
#include "harness/ports/spec.hpp"

namespace reprise::harness {

Workload spec_workload(const Spec& spec, const Port& reference);

}  // namespace reprise::harness
