#pragma once

#include <string>

#include "harness/arrays/array.hpp"

namespace reprise::harness {

// In hex.
std::string sha256(std::string_view bytes);

// SHA-256, in hex, of each array's name, type and shape and the digests of its 16 MiB chunks.
std::string hash_arrays(const Arrays& arrays);

}  // namespace reprise::harness
