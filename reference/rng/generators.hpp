// The eleven generators of PRAND: their constants, and a state that every implementation can read.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <vector>

namespace reprise::rng {

enum class Generator {
  mt19937,
  mrg32k3a,
  lfsr113,
  gm19,
  gm29,
  gm31,
  gm55,
  gm61,
  gq58x1,
  gq58x3,
  gq58x4
};

inline constexpr std::array<std::string_view, 11> generator_names{
    "mt19937", "mrg32k3a", "lfsr113", "gm19",   "gm29",  "gm31",
    "gm55",    "gm61",     "gq58x1",  "gq58x3", "gq58x4"};

// A place in a generator's sequence. Take one from jump.hpp, streams.hpp or a serial engine.
//   mt19937    the next 624 outputs, before tempering
//   mrg32k3a   the last three x and the last three y, oldest first
//   lfsr113    its four words
//   the rest   each lane's previous and current value
struct State {
  Generator generator = Generator::mt19937;
  std::vector<std::uint64_t> words;

  bool operator==(const State&) const = default;
};

// Lanes of x(n) = k x(n-1) - q x(n-2) modulo g = 2^scale (2^bits - c). Each gives a digit of an
// output. In every state that the default one leads to, x is a multiple of 2^scale.
struct TorusMap {
  int bits;
  std::uint32_t c;
  int scale;
  std::uint32_t k;
  std::uint32_t q;
  int digit_bits;
  int lanes;

  constexpr std::uint64_t prime() const { return (std::uint64_t{1} << bits) - c; }
  constexpr std::uint64_t modulus() const { return prime() << scale; }
};

constexpr bool is_torus(Generator generator) {
  return generator >= Generator::gm19;
}

constexpr TorusMap torus_map(Generator generator) {
  constexpr std::array<TorusMap, 8> maps{{{19, 1, 0, 15, 28, 1, 32},
                                          {29, 3, 0, 4, 2, 1, 32},
                                          {31, 1, 0, 11, 14, 1, 32},
                                          {51, 129, 4, 256, 176, 4, 8},
                                          {61, 1, 0, 24, 74, 1, 32},
                                          {29, 3, 29, 8, 48, 1, 32},
                                          {29, 3, 29, 8, 48, 3, 12},
                                          {29, 3, 29, 8, 48, 4, 8}}};
  return maps.at(static_cast<int>(generator) - static_cast<int>(Generator::gm19));
}

// Where a lane's digit goes.
constexpr int digit_shift(int digit_bits, int lane) {
  if (digit_bits == 3) return std::array{6, 14, 22, 30, 3, 11, 19, 27, 0, 8, 16, 24}[lane];
  return digit_bits == 4 ? lane % 4 * 8 + lane / 4 * 4 : lane;
}

// In GQ58.3, the first four lanes keep only the low two bits of theirs.
constexpr std::uint32_t digit_mask(int digit_bits, int lane) {
  return digit_bits == 3 && lane < 4 ? 3 : (1U << digit_bits) - 1;
}

// x(n) = a12 x(n-2) - a13 x(n-3) mod m1, and y(n) = a21 y(n-1) - a23 y(n-3) mod m2.
namespace mrg {
inline constexpr std::uint32_t m1 = 4294967087;
inline constexpr std::uint32_t m2 = 4294944443;
inline constexpr std::uint32_t a12 = 1403580;
inline constexpr std::uint32_t a13 = 810728;
inline constexpr std::uint32_t a21 = 527612;
inline constexpr std::uint32_t a23 = 1370589;
}  // namespace mrg

// A word's top k bits follow the trinomial z^k + z^q + 1, and move on by s bits for each output.
struct Tausworthe {
  int k;
  int q;
  int s;
};
inline constexpr std::array<Tausworthe, 4> lfsr113_words{
    {{31, 6, 18}, {29, 2, 2}, {28, 13, 7}, {25, 3, 13}}};

namespace twister {
inline constexpr int words = 624;
inline constexpr int middle = 397;
inline constexpr int degree = 19937;
inline constexpr std::uint32_t matrix = 0x9908b0df;
inline constexpr std::uint32_t temper_b = 0x9d2c5680;
inline constexpr std::uint32_t temper_c = 0xefc60000;
}  // namespace twister

// Whether the words are in range, and no recurrence is stuck at zero.
inline bool is_valid(const State& state) {
  const std::span words(state.words);
  const auto is_live = [](auto part, std::uint64_t limit) {
    return std::ranges::max(part) > 0 && std::ranges::max(part) < limit;
  };
  constexpr std::uint64_t word_limit = std::uint64_t{1} << 32;
  if (state.generator == Generator::mt19937)
    return words.size() == twister::words && is_live(words, word_limit);
  if (state.generator == Generator::mrg32k3a)
    return words.size() == 6 && is_live(words.first(3), mrg::m1) && is_live(words.last(3), mrg::m2);
  if (state.generator == Generator::lfsr113) {
    return std::ranges::equal(words, lfsr113_words, [](std::uint64_t z, const Tausworthe& word) {
      return z < word_limit && z >> (32 - word.k) != 0;
    });
  }
  const TorusMap map = torus_map(state.generator);
  bool valid = std::ssize(words) == 2 * map.lanes;
  for (int lane = 0; valid && lane < map.lanes; ++lane) {
    const auto pair = words.subspan(2 * lane, 2);
    valid =
        is_live(pair, map.modulus()) && (pair[0] | pair[1]) % (std::uint64_t{1} << map.scale) == 0;
  }
  return valid;
}

// Throws std::invalid_argument unless they are a valid state of this generator.
inline const std::vector<std::uint64_t>& words_of(const State& state, Generator generator) {
  if (state.generator == generator && is_valid(state)) return state.words;
  throw std::invalid_argument("the state is not a valid one of this generator");
}

template <Generator Which>
using Named = std::integral_constant<Generator, Which>;

// Calls action(Named<generator>{}).
template <int Index = 0, class Action>
decltype(auto) with_generator(Generator generator, const Action& action) {
  constexpr auto which = static_cast<Generator>(Index);
  if constexpr (Index + 1 < generator_names.size()) {
    if (generator != which) return with_generator<Index + 1>(generator, action);
  }
  return action(Named<which>{});
}

}  // namespace reprise::rng
