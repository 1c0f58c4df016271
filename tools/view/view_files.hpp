#pragma once

#include <map>
#include <string>

namespace reprise::harness {

// The live view's page, by file name. The build generates this.
const std::map<std::string, std::string>& view_files();

}  // namespace reprise::harness
