// SHA-256, Merkle trees and hash chains, in portable C++.
#pragma once

#include <span>
#include <vector>

#include "reference/migrate/types.hpp"

namespace reprise::reference {

migrate::Digest sha256(std::span<const std::uint8_t> message,
                       migrate::Prefix prefix = migrate::Prefix::none);
migrate::Digest sha256(const migrate::Messages& messages, std::int64_t index,
                       migrate::Prefix prefix);

// RFC 6962's, from the leaves' digests. An odd last node moves up unchanged.
migrate::Digest merkle_root(std::vector<migrate::Digest> leaves);

// Whether that header has its own height, and the digest of the one before.
bool is_linked(const migrate::Header* headers, std::int64_t height);

}  // namespace reprise::reference
