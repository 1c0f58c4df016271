// Makes a workload of a spec, with the user's program or library as its reference.
#pragma once

#include "harness/runner/ports/port.hpp"
#include "harness/runner/ports/spec.hpp"

namespace reprise::harness {

// A library is loaded only with `load`, which is for workers.
Workload spec_workload(const Spec& spec, const Port& reference, bool load);

}  // namespace reprise::harness
