#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace reprise::gpu {

// The call is right, and a card with more shared memory could run it.
class TooLargeForGpu : public std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

inline void require_shared_memory(std::int64_t needed_bytes, std::int64_t available_bytes) {
  if (needed_bytes <= available_bytes) return;
  throw TooLargeForGpu("it needs " + std::to_string(needed_bytes) +
                       " bytes of shared memory a block, and this GPU has " +
                       std::to_string(available_bytes));
}

}  // namespace reprise::gpu
