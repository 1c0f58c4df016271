// Reads a user's command, as a shell would if it had no pipes, lists or substitutions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/support/files.hpp"
#include "harness/runner/ports/port.hpp"

namespace reprise::harness {

using Environment = std::vector<std::string>;             // NAME=VALUE, over what we have.
using Placeholders = std::map<std::string, std::string>;  // What stands for {NAME}.

// Empty if no folder of PATH has it.
Path on_search_path(const std::string& name);

struct Command {
  // Words such as OMP_NUM_THREADS=8 may come before the program. Throws InputError if there is
  // none.
  explicit Command(std::vector<std::string> all);

  // The PATH among its variables.
  std::optional<std::string> own_search_path() const;
  // The program's, if it starts in that folder. Empty if no folder of its PATH has it.
  Path file(const Path& directory = {}) const;

  Environment variables;
  std::vector<std::string> words;
  Path input;   // Of `< FILE`.
  Path output;  // Of `> FILE`.
  bool has_placeholders = false;
};

// If all of its text names a file, that is one word. Throws InputError.
Command command_of(const Port& port, const Placeholders& placeholders);

}  // namespace reprise::harness
