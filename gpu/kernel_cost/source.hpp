// CUDA source for NVRTC. Each defines the kernel `run`, whose one parameter is an array of words:
// the address of the counts, and then the arguments.
#pragma once

#include <string>

#include "reference/kernel_cost/program.hpp"

namespace reprise::gpu {

// The kernel's statements, each with its counting.
std::string instrumented_source(const kernel_cost::Kernel& kernel,
                                const kernel_cost::Layout& layout);

// The text that the kernel came from, with a call of it. Its parameters must be scalars.
std::string original_source(const kernel_cost::Kernel& kernel, const std::string& text);

}  // namespace reprise::gpu
