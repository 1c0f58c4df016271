// What besides the code differs between result files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/compare/results.hpp"

namespace reprise::harness {

// A parameter that only one of them has, because a release added it, is no difference.
bool same_problem(const Observation& a, const Observation& b);

// Such as "n was 1024 and is 16", if the two did other work, whose times say nothing of the code.
// Another seed is the same work, and so is the same input under another name.
std::optional<std::string> changed_work(const Observation& before, const Observation& after);

// Such as "host was a and is b".
std::vector<std::string> setup_changes(const ResultFile& before, const ResultFile& after);

// A sentence for each difference in hardware, build, spec or parameters, after the files' own
// warnings.
std::vector<std::string> mismatches(const ResultFiles& before, const ResultFiles& after);

}  // namespace reprise::harness
