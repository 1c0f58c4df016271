// Runs a port under NVIDIA's compute-sanitizer, which sees races and stray reads that leave the
// result right.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/runner/run/supervisor.hpp"

namespace reprise::harness {

// Told without CUDA, which the process that supervises never starts.
bool has_gpu_driver();
// Empty if it is not installed.
Path find_sanitizer();

// What one of its tools wrote. A warning is undecided. Empty if the program did not use CUDA.
std::optional<Check> read_sanitizer_log(const std::string& tool, std::string_view log);

// For each case, the checks of memcheck, racecheck and initcheck.
std::vector<std::vector<Check>> sanitize(const Path& sanitizer, const std::vector<Case>& cases,
                                         Supervisor& supervisor);

}  // namespace reprise::harness
