// CUDA's own functions, as the simulator computes them.
#pragma once

#include <cstdint>
#include <string>

#include "reference/kernel_cost/lanes.hpp"

namespace reprise::kernel_cost {

struct Function {
  std::uint64_t (*apply)(std::uint64_t a, std::uint64_t b, std::uint64_t c) = nullptr;
  bool exact = true;  // Otherwise the GPU's last bits differ.
};

// Null if the simulator lacks it.
const Function* find_function(const std::string& name);

// What an atomic leaves in memory.
std::uint64_t after_atomic(const Statement& atomic, std::uint64_t old, std::uint64_t b,
                           std::uint64_t c);

// The lane whose value a shuffle brings to `lane`.
int shuffled_lane(const std::string& name, int lane, std::uint64_t argument, std::uint64_t width);

std::uint64_t voted(const std::string& name, Mask ayes, Mask voters);

}  // namespace reprise::kernel_cost
