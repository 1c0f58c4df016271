// One case of a problem whose reference is the user's, so that it has no oracle.
#pragma once

#include <functional>

#include "harness/runner/ports/spec.hpp"
#include "harness/runner/ports/users_code.hpp"

namespace reprise::harness {

struct OwnCase {
  Spec spec;
  UsersCode reference;
  Porting porting;
  PortCall call;
  Specs inputs;
  std::function<Arrays()> make_inputs;
};

// For a study that has no outputs.
Check nothing_checked();

Problem own_problem(OwnCase own);

}  // namespace reprise::harness
