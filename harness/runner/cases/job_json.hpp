#pragma once

#include "harness/core/support/json.hpp"
#include "harness/runner/cases/job.hpp"

namespace reprise::harness {

void to_json(Json& json, const Setting& setting);
void from_json(const Json& json, Setting& setting);
void to_json(Json& json, const Case& task);
void from_json(const Json& json, Case& task);
void to_json(Json& json, const RunOptions& options);
void from_json(const Json& json, RunOptions& options);

}  // namespace reprise::harness
