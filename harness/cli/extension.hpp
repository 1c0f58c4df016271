// A subcommand that a workload brings with it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/cli/options.hpp"

namespace reprise::harness {

struct Extension {
  std::string command;
  std::string help;
  // Adds the options, and returns what carries the command out once they are parsed.
  std::function<std::function<int()>(CLI::App&, const Invocation&)> define;
  // If the command writes files of its own kind: compares them, or declines other files.
  std::function<std::optional<int>(const CompareRequest&)> compare;
};

}  // namespace reprise::harness
