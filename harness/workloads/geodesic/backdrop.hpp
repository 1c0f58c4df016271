#pragma once

#include "harness/core/arrays/array.hpp"
#include "harness/workloads/geodesic/options.hpp"

namespace reprise::harness::geodesic_adapter {

// `stars`, `panorama`, or nothing for a black sky. Throws InputError.
Arrays make_backdrop(const Options& options, std::uint64_t seed);

}  // namespace reprise::harness::geodesic_adapter
