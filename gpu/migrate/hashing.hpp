// Many SHA-256 hashes at once. One is serial, so each gets a thread. All pointers are the device's.
#pragma once

#include <cuda_runtime_api.h>

#include "reference/migrate/types.hpp"

namespace reprise::gpu {

// `plain` reads a byte at a time, and leaves the arithmetic to the compiler. So does `tuned` read
// messages that do not start at multiples of 16 bytes.
enum class HashDesign { tuned, plain };

// Digests are 16-byte aligned.
void sha256(const migrate::Messages& messages, migrate::Prefix prefix, migrate::Digest* digests,
            HashDesign design, cudaStream_t stream);

std::int64_t merkle_scratch_bytes(std::int64_t leaves);
// RFC 6962's, from the leaves' digests.
void merkle_root(const migrate::Digest* leaves, std::int64_t count, migrate::Digest* root,
                 void* scratch, HashDesign design, cudaStream_t stream);

// For each header, whether it has its own height and the digest of the one before. `first_bad` gets
// the first that has not, or -1.
void verify_chain(const migrate::Header* headers, std::int64_t count, std::uint8_t* linked,
                  std::int64_t* first_bad, HashDesign design, cudaStream_t stream);

}  // namespace reprise::gpu
