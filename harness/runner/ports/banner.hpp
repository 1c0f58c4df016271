// Tells outputs that hold a result from empty ones and from a banner, which any program could
// print.
#pragma once

#include <functional>

#include "harness/runner/ports/spec.hpp"

namespace reprise::harness {

// The reference's outputs in another case. Empty if it fails there.
using RunReference = std::function<std::optional<Arrays>(const Values&, std::uint64_t seed)>;

// Why these outputs of the reference show nothing of what it computed. Empty if they do: an array
// has a value, or a log changes from case to case in more than the settings that it repeats.
std::string why_no_result(const Spec& spec, const Port& reference, const PortCall& call,
                          const Arrays& outputs, const RunReference& run);

}  // namespace reprise::harness
