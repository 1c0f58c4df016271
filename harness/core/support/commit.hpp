#pragma once

#include <string>
#include <vector>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

// That of the first of these folders that is in a git checkout, with "-dirty" if files there are
// changed. Empty if none is, or there is no git.
std::string commit_of(const std::vector<Path>& folders);

}  // namespace reprise::harness
