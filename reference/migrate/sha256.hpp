// SHA-256, Merkle trees and hash chains, in portable C++.
#pragma once

#include <span>

#include "reference/migrate/types.hpp"

namespace reprise::reference {

migrate::Digest sha256(std::span<const std::uint8_t> message,
                       migrate::Prefix prefix = migrate::Prefix::none);
migrate::Digest sha256(const migrate::Messages& messages, std::int64_t index,
                       migrate::Prefix prefix);
// A digest for each message.
void sha256(const migrate::Messages& messages, std::span<migrate::Digest> digests,
            migrate::Prefix prefix);

// RFC 6962's, from the leaves' digests. An odd last node moves up unchanged.
migrate::Digest merkle_root(std::span<const migrate::Digest> leaves);

// Whether that header has its own height, and the digest of the one before.
bool is_linked(std::span<const migrate::Header> headers, std::int64_t height);
// The same for each header. Returns the first that has not, or -1.
std::int64_t verify_chain(std::span<const migrate::Header> headers, std::span<std::uint8_t> linked);

}  // namespace reprise::reference
