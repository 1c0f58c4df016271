#include "harness/core/support/errors.hpp"
#include "tools/rng/device_fill.hpp"

namespace reprise::harness::rng_adapter {

void fill_on_device(const rng::State& /*state*/, const DeviceValues& /*values*/) {
  throw EnvironmentError("this build has no GPU code");
}

}  // namespace reprise::harness::rng_adapter
