#pragma once

#include <string>

#include "reference/jit/program.hpp"

namespace reprise::harness {

// `source`, `ptx` or `cache`. A build without CUDA throws EnvironmentError.
std::string cuda_stage(const std::string& stage, const jit::Program& program,
                       const jit::Sides& sides, int architecture);

}  // namespace reprise::harness
