// What a case takes from lists and files. Everything here throws InputError.
#pragma once

#include "harness/workloads/tebd/setup.hpp"

namespace reprise::harness::tebd_adapter {

// Refuses parameters that would have no effect, and keeps them out of the report.
void forbid(Setup& setup, const char* setting, const auto&... members) {
  for (const std::string& key : {setup.key_of(members)...}) {
    if (setup.by_name().given(key))
      throw InputError("parameter '" + key + "' does not apply to " + setting);
  }
  setup.omit(members...);
}

// Of bonds that have a term of their own, in all sets.
void require_few_terms(std::int64_t count);

// The saved state, if any, and the Hamiltonian. They give the lattice and the count of sets, unless
// those are set.
void read_start_and_model(Setup& setup);

}  // namespace reprise::harness::tebd_adapter
