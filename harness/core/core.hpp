// reprise::core, for a user's own test or benchmark. docs/core.md is its manual.
#pragma once

#include "harness/core/api/agree.hpp"
#include "harness/core/api/results.hpp"
#include "harness/core/api/timing.hpp"
// A build without CUDA does not install this one, and a user may not have the toolkit's headers.
#if __has_include("harness/core/api/gpu.hpp") && __has_include(<cuda_runtime_api.h>)
#include "harness/core/api/gpu.hpp"
#endif
