#pragma once

#include <map>
#include <string>

namespace reprise::harness {

// The scenes' sandbox, by file name. The build generates this.
const std::map<std::string, std::string>& sandbox_files();

}  // namespace reprise::harness
