// One reader for each program's JSON. All throw on a missing or mistyped field.
#pragma once

#include "harness/core/compare/results.hpp"
#include "harness/core/report/record.hpp"
#include "harness/core/support/json.hpp"

namespace reprise::harness {

ResultFile from_report(const Report& report);
ResultFile from_google_benchmark(const Json& json, Clock clock);
ResultFile from_nvbench(const Json& json);

}  // namespace reprise::harness
