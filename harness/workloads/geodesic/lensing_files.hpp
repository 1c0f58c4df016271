#pragma once

#include <map>
#include <string>

namespace reprise::harness {

// The scenes' sandbox and the live view's page, by file name. The build generates this.
const std::map<std::string, std::string>& lensing_files();

}  // namespace reprise::harness
