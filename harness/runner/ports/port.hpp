// A user's own code, and what it is asked to compute.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/core/agreement/accuracy.hpp"
#include "harness/core/workload/workload.hpp"

namespace reprise::harness {

inline constexpr const char* port_name = "port";
inline constexpr const char* reference_name = "reference";

class Function;

struct Port {
  std::string program;    // A command line, the path of a shared library, or FILE.py:FUNCTION.
  std::string directory;  // Where a command starts. Empty: here.
  std::string folder;     // Where its files are left. Empty: nowhere.
  std::string precision;  // The arithmetic that it declares, as a dtype. Empty: the case's.
  std::optional<double> margin;
  std::optional<int> runs;  // Of a Monte Carlo port. Empty: as many as the margin needs, in reason.
  double time_limit = 60;   // For one call of a command.
  // For a spec's outputs, in place of what it says.
  Allowance allowance;
  std::vector<std::string> ignore;
  // How long it is called again and again, to catch a fault that comes and goes.
  double seconds_of_calls = 0.3;
  std::string name = port_name;
  std::string time_pattern;    // A regular expression for the time that a program prints.
  std::vector<Setting> swept;  // Its own parameters, at one point of a sweep.
  bool takes_folder = true;    // As the last argument of a command with no placeholders.
  // Set in the process that can call it.
  std::shared_ptr<const Function> function;

  bool is_library() const;
  bool is_function() const;
  bool is_program() const { return !is_library() && !is_function(); }
  // The library or the function's file, or the program and those of its arguments that are files.
  std::vector<std::string> files() const;
};

struct PortCall {
  std::string workload;
  Values parameters;
  std::uint64_t seed = 0;
  Specs outputs;

  // It fits Fortran's default integer, and any generator takes it.
  std::uint64_t short_seed() const { return seed & 0x7fffffff; }
};

// It crashed, hung, or wrote the wrong things.
class PortFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// It says that it does not support the case.
class PortDeclined : public std::runtime_error {
 public:
  PortDeclined() : std::runtime_error("the port declined this case") {}
};

// The failures of a reference that the user gave say nothing about the port.
template <class Action>
auto as_the_reference(const Action& action) {
  try {
    return action();
  } catch (const PortFailure& failure) {
    throw InputError(std::string("the reference failed: ") + failure.what());
  }
}

}  // namespace reprise::harness
