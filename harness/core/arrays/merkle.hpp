// Merkle trees as RFC 6962 defines them, by OpenSSL's SHA-256.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::harness {

using Digest = std::array<std::uint8_t, 32>;

Digest digest_of(std::string_view bytes);
Digest leaf_digest(std::string_view leaf);

// Of the pieces of that size, the last of which may be shorter. On all cores.
std::vector<Digest> leaf_digests(std::string_view bytes, std::int64_t leaf_bytes);

Digest merkle_root(std::vector<Digest> leaves);

std::string to_hex(const Digest& digest);

template <class Plain>
std::string_view bytes_in(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace reprise::harness
