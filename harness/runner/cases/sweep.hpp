// One case becomes many: one for each combination of some parameters' values.
#pragma once

#include <string>
#include <vector>

#include "harness/runner/cases/job.hpp"

namespace reprise::harness {

inline constexpr std::size_t max_cases = 10000;

struct Sweep {
  std::string key;
  std::vector<std::string> values;
};

// KEY=A,B,C. With a semicolon in it, those separate the values, which may then hold commas.
Sweep parse_sweep(const std::string& text);

// The last parameter changes fastest. Names are like `base[n=10,dtype=f32]`. Throws InputError.
std::vector<Case> sweep_points(const Case& base, const std::vector<Sweep>& sweeps,
                               const Workload& workload);

// The name of the case that a point came from.
std::string without_point(const std::string& name);
// Empty unless it is such as `euler[steps=10]`, with that key and a number.
std::optional<double> setting_of(const std::string& name, const std::string& key);

}  // namespace reprise::harness
