// The commands that are modules in tools/. One is loaded only when it is named.
#pragma once

#include <optional>
#include <string_view>

#include "harness/cli/options.hpp"

namespace reprise::harness {

// Lists them all, and gives its options to the one that is `named`, if any.
Actions add_tool_commands(CLI::App& app, const Invocation& invocation, std::string_view named);

// The exit status, if these are files of `reprise cost`.
std::optional<int> compare_if_costs(const CompareRequest& request);

}  // namespace reprise::harness

extern "C" {
// Each tool's: adds the options, and sets what carries the command out once they are parsed.
void reprise_define_command(CLI::App& command, const reprise::harness::Invocation& invocation,
                            reprise::harness::Action& action);
int reprise_compare_costs(const reprise::harness::CompareRequest& request);
}
