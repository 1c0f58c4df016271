// What `--save` writes for one implementation.
#pragma once

#include <map>
#include <string>

#include "harness/core/arrays/array.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// `tables` are whole files, by name. Returns the pictures among them that a report keeps, in
// base 64.
std::map<std::string, std::string> save_outputs(const Path& folder, const Arrays& outputs,
                                                const std::map<std::string, std::string>& tables);

}  // namespace reprise::harness
