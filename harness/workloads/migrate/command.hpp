// `reprise migrate`.
#pragma once

#include <memory>

#include "harness/workload/workload.hpp"

namespace reprise::harness {

std::shared_ptr<const Extension> migrate_command();

}  // namespace reprise::harness
