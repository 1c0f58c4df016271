#include "harness/core/device/device.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/runner/rigs/rig.hpp"

namespace reprise::harness {

std::unique_ptr<Rig> make_device_rig(const Plan& /*plan*/, const Arrays& /*inputs*/,
                                     const Units& /*units*/, const SamplingLimits& /*limits*/) {
  throw EnvironmentError(no_cuda_reason);
}

void run_unguarded(const Plan& /*plan*/, const Arrays& /*inputs*/) {
  throw EnvironmentError(no_cuda_reason);
}

}  // namespace reprise::harness
