#pragma once

#include <map>
#include <string>

namespace reprise::harness {

// What an HTML page carries inside itself, by file name. The build generates this.
const std::map<std::string, std::string>& page_files();

}  // namespace reprise::harness
