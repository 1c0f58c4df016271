// Calls a port again and again, for the faults that come and go.
#pragma once

#include <functional>

#include "harness/runner/rigs/rig.hpp"

namespace reprise::harness {

inline constexpr const char* checked_calls = "checked_calls";
inline constexpr const char* rare_fault_prefix = "in call ";

bool same_bits(const Arrays& a, const Arrays& b);

// The most that repeat_calls() takes, in units of its `seconds`.
inline constexpr double longest_repeats = 3.5;

// A thousand calls or more if they are in reach, and else those that fit into `seconds`. Outputs
// with the bits of `right` need no judging. What does not pass is added to `run`.
void repeat_calls(Rig& rig, const Arrays& right, double first_seconds, double seconds,
                  const std::function<Verdict(const Arrays&)>& judge, RunRecord& run);

// What so many right calls rule out.
std::string rarity_text(double calls);

}  // namespace reprise::harness
