#pragma once

#include <string>

#include "harness/core/arrays/array.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// In hex.
std::string sha256(std::string_view bytes);

// Of a file's bytes. Empty if it cannot be read.
std::string hash_file(const Path& path);

// SHA-256, in hex, of each array's name, type and shape and the digests of its 16 MiB chunks.
std::string hash_arrays(const Arrays& arrays);

}  // namespace reprise::harness
