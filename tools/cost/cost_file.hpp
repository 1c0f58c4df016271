// The file that `reprise cost -o` writes. docs/cost.md describes it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/core/support/files.hpp"
#include "reference/kernel_cost/bounds.hpp"

namespace reprise::harness::cost_tool {

struct KernelBounds {
  std::string name;
  kernel_cost::Site site;
  std::string block;
  std::vector<std::string> parameters;         // The integer ones, in order.
  std::map<std::string, std::int64_t> values;  // Those that were fixed.
  kernel_cost::Bounds bounds;
};

std::string cost_file_text(const std::vector<KernelBounds>& kernels,
                           const std::vector<std::string>& warnings);

// Throws InputError.
std::vector<KernelBounds> read_cost_file(const Path& path);

// "4 + 8 ceil(n / 32)", with any conditions; or "no bound".
std::string to_string(const kernel_cost::Bound& bound);

}  // namespace reprise::harness::cost_tool
