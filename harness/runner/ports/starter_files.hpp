#pragma once

#include <map>
#include <string>

namespace reprise::harness {

// The texts of harness/ports/starters/ and the public header, by file name. The build generates
// this.
const std::map<std::string, std::string>& starter_files();

}  // namespace reprise::harness
