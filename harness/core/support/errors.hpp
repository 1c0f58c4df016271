#pragma once

#include <stdexcept>

namespace reprise::harness {

enum class ExitStatus { held = 0, failed = 1, bad_input = 2, environment = 3, inconclusive = 4 };

// The user can mend this by changing the command or a file. Exit status 2.
class InputError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The machine lacks something that was required. Exit status 3.
class EnvironmentError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace reprise::harness
