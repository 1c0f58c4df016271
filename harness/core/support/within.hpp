// Says where a user's mistake is.
#pragma once

#include <string>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {

// An InputError of the action gets the place in front. The action may change that as it goes on.
template <class Action>
auto within(const std::string& place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

}  // namespace reprise::harness
