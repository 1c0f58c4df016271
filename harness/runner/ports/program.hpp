// Starts a user's command and waits for it. This is no sandbox.
#pragma once

#include <map>
#include <string>

#include "harness/core/support/files.hpp"
#include "harness/runner/ports/port.hpp"

namespace reprise::harness {

// Empty if no folder of PATH has it.
Path on_search_path(const std::string& name);

struct ProgramEnd {
  int status = 0;
  std::string mishap;      // Empty if it exited with 0.
  std::string last_words;  // The end of its standard error.
  double seconds = 0;
};

struct ProgramStart {
  std::map<std::string, std::string> placeholders;  // What stands for {NAME}.
  std::string last_argument;  // For a command without placeholders, unless empty.
  Path working_directory;     // If it is not the port's own.
  Path standard_output = "/dev/null";
};

// The command is split into words as a shell would, unless all of it names a file. Throws
// InputError if it cannot be started.
ProgramEnd run_program(const Port& port, const ProgramStart& how);

}  // namespace reprise::harness
