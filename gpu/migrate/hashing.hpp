// Many SHA-256 hashes at once. One is serial, so each gets a thread. All arrays are the device's.
#pragma once

#include <cuda_runtime_api.h>

#include <span>

#include "reference/migrate/types.hpp"

namespace reprise::gpu {

// `plain` reads a byte at a time, and leaves the arithmetic to the compiler. So does `tuned` read
// messages that do not start at multiples of 16 bytes.
enum class HashDesign { tuned, plain };

// A digest for each message. Digests are 16-byte aligned.
void sha256(const migrate::Messages& messages, std::span<migrate::Digest> digests,
            migrate::Prefix prefix, HashDesign design, cudaStream_t stream);

std::int64_t merkle_root_scratch_bytes(std::int64_t leaves);
// RFC 6962's, from the leaves' digests.
void merkle_root(std::span<const migrate::Digest> leaves, migrate::Digest* root, HashDesign design,
                 void* scratch, cudaStream_t stream);

// For each header, whether it has its own height and the digest of the one before. `first_bad` gets
// the first that has not, or -1.
void verify_chain(std::span<const migrate::Header> headers, std::span<std::uint8_t> linked,
                  std::int64_t* first_bad, HashDesign design, cudaStream_t stream);

}  // namespace reprise::gpu
