#include "harness/core/support/errors.hpp"
#include "tools/jit/cuda_stages.hpp"

namespace reprise::harness {

std::string cuda_stage(const std::string& /*stage*/, const jit::Program& /*program*/,
                       const jit::Sides& /*sides*/, int /*architecture*/) {
  throw EnvironmentError("this build has no CUDA, so it prints only the tree and the program");
}

}  // namespace reprise::harness
