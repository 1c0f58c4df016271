// Judges a port that has its own generator, by running it and the reference on many seeds.
#pragma once

#include <functional>

#include "harness/runner/ports/port.hpp"

namespace reprise::harness {

// One run's outputs, in the port's terms.
using RunWithSeed = std::function<Arrays(std::uint64_t seed)>;

// Adds a test of the mean and one of the variance for each of the estimates, and their observables.
void compare_runs(const Porting& porting, const Port& port, std::uint64_t seed,
                  const RunWithSeed& run_port, const RunWithSeed& run_reference, Verdict& verdict);

}  // namespace reprise::harness
