// Philox4x32-7 (Salmon et al., SC 2011): four random words as a function of a counter and a key.
// Seven rounds are the fewest that pass BigCrush.
#pragma once

#include <array>
#include <cstdint>

namespace reprise {

using Draw = std::array<std::uint32_t, 4>;

// Holds the keys of all rounds, so that a kernel that gets it as an argument reads them as
// constants.
class Philox {
 public:
  static constexpr int rounds = 7;
  static constexpr int multiplies = 2 * rounds;

  constexpr Philox(std::uint32_t key0, std::uint32_t key1) {
    for (std::uint32_t round = 0; round < rounds; ++round) {
      keys_[round] = {key0 + round * 0x9E3779B9, key1 + round * 0xBB67AE85};
    }
  }

  constexpr Draw operator()(Draw counter) const {
    for (const auto& [key0, key1] : keys_) {
      const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
      const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
      counter = {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ key0,
                 static_cast<std::uint32_t>(second),
                 static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ key1,
                 static_cast<std::uint32_t>(first)};
    }
    return counter;
  }

 private:
  std::array<std::array<std::uint32_t, 2>, rounds> keys_{};
};

}  // namespace reprise
