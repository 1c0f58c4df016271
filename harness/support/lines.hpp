#pragma once

#include "harness/support/files.hpp"

namespace reprise::harness {

// Without their ends, which may be of any system, or a byte order mark. Throws InputError.
std::vector<std::string> read_lines(const Path& path, std::uintmax_t max_bytes);

}  // namespace reprise::harness
