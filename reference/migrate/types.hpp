// What the serial code and the kernels have in common: layouts and constants.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace reprise::migrate {

using Digest = std::array<std::uint8_t, 32>;

// FIPS 180-4: the fractions of the square roots of the first 8 primes, and the cube roots of 64.
inline constexpr std::array<std::uint32_t, 8> first_state{
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
inline constexpr std::array<std::uint32_t, 64> round_constants{
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

// RFC 6962 starts what it hashes with a byte, so that no leaf can pass for a node.
enum class Prefix { none = -1, leaf = 0, node = 1 };

// Bytes cut into messages of one length. The last may be shorter.
struct Messages {
  const std::uint8_t* bytes = nullptr;
  std::int64_t total = 0;
  std::int64_t length = 0;
  std::int64_t count = 0;

  static constexpr Messages cut(std::span<const std::uint8_t> bytes, std::int64_t length) {
    return {bytes.data(), std::ssize(bytes), length, (std::ssize(bytes) + length - 1) / length};
  }
};

// A block's header, as it is stored and hashed: little-endian, with no padding.
struct Header {
  std::uint64_t height = 0;
  std::int64_t microseconds = 0;  // Since 1970.
  std::uint64_t records = 0;
  std::uint64_t version = 1;
  Digest previous{};  // Of the header before; zeros in the first.
  Digest root{};      // Of the block's records.
};
static_assert(sizeof(Header) == 96);

// A node's latest report. Lengths are in metres, and the age in seconds.
struct Node {
  std::int32_t x, y, range, free_gpu, free_memory, bandwidth, age;
};
struct Client {
  std::int32_t x, y, gpu, memory;
};

// With these, every score fits 32 bits.
inline constexpr std::int32_t max_coordinate = 32767;
inline constexpr std::int32_t max_amount = 1'000'000;
inline constexpr std::int32_t max_weight = 100;
inline constexpr std::int32_t nowhere = -1;

// A score is gpu free_gpu + memory free_memory + bandwidth bandwidth - nearness (distance^2 /
// 1024).
struct Policy {
  std::int32_t gpu = 40;
  std::int32_t memory = 1;
  std::int32_t bandwidth = 2;
  std::int32_t nearness = 4;
  std::int32_t max_age = 30;
};

}  // namespace reprise::migrate
