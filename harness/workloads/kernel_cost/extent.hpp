// A launch as people type it. All throw InputError.
#pragma once

#include <cstdint>
#include <string>

#include "reference/kernel_cost/launch.hpp"

namespace reprise::harness::kernel_cost_adapter {

// "256", "16x16" or "8,8,4".
kernel_cost::Extent parse_block(const std::string& name, const std::string& text);
kernel_cost::Extent parse_grid(const std::string& name, const std::string& text);

// As a register's bits.
std::uint64_t parse_argument(const kernel_cost::Argument& argument, const std::string& text);

}  // namespace reprise::harness::kernel_cost_adapter
