#pragma once

#include <map>
#include <string>

namespace reprise::harness {

// The files of stand_ins/, by name.
const std::map<std::string, std::string>& stand_in_headers();

}  // namespace reprise::harness
