// Adds a user's port to a workload, as one more implementation.
#pragma once

#include "harness/runner/ports/port.hpp"

namespace reprise::harness {

// A library is loaded only with `load`, which is for workers. Until then it is taken for GPU code.
Workload with_port(Workload workload, const Port& port, bool load);

}  // namespace reprise::harness
