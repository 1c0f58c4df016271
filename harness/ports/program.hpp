// Starts a user's command and waits for it. This is no sandbox.
#pragma once

#include <string>

#include "harness/support/files.hpp"

namespace reprise::harness {

struct ProgramEnd {
  int status = 0;
  std::string mishap;      // Empty if it exited with 0.
  std::string last_words;  // The end of its standard error.
  double seconds = 0;
};

// The command is split into words as a shell would, unless all of it names a file, and `argument`
// follows them. Its standard output is dropped. Throws InputError if it cannot be started.
ProgramEnd run_program(const std::string& command, const Path& argument, const Path& directory,
                       double time_limit);

}  // namespace reprise::harness
