// Each loop over lanes is written so that the compiler vectorises it, once for each instruction
// set.
#include "reference/rng/simd.hpp"

#include <cmath>
#include <utility>

#include "reference/rng/serial.hpp"

// Clang cannot clone a template.
#if defined(__x86_64__) && !defined(__clang__)
#define REPRISE_CLONED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define REPRISE_CLONED
#endif
// Else GCC unrolls a short loop first, and then fails to vectorise it.
#define REPRISE_OVER_LANES _Pragma("GCC unroll 1")

namespace reprise::rng {
namespace {

using std::size_t;
using std::uint32_t;
using std::uint64_t;

// A torus generator's own lanes fill the vectors. They hold x / 2^scale, modulo the prime.
template <Generator Which, class T>
REPRISE_CLONED void fill_torus(uint64_t* words, T* values, size_t count) {
  constexpr TorusMap map = torus_map(Which);
  using Word = std::conditional_t<(map.bits < 32), uint32_t, uint64_t>;
  constexpr auto p = static_cast<Word>(map.prime());
  // k + q is below 2^9, so with nine bits split off no product overflows a word.
  constexpr int split = map.bits - 9;
  constexpr Word low_bits = (Word{1} << split) - 1;

  Word previous[map.lanes];
  Word current[map.lanes];
  Word shifts[map.lanes];
  for (int lane = 0; lane < map.lanes; ++lane) {
    previous[lane] = static_cast<Word>(words[2 * lane] >> map.scale);
    current[lane] = static_cast<Word>(words[2 * lane + 1] >> map.scale);
    shifts[lane] = digit_shift(map.digit_bits, lane);
  }
  for (size_t n = 0; n < count; ++n) {
    Word output = 0;
    REPRISE_OVER_LANES
    for (int lane = 0; lane < map.lanes; ++lane) {
      const Word negated = p - previous[lane];
      const Word high = map.k * (current[lane] >> split) + map.q * (negated >> split);
      Word y = map.k * (current[lane] & low_bits) + map.q * (negated & low_bits) +
               (high % 512 << split) + high / 512 * map.c;
      y = y >= p ? y - p : y;
      previous[lane] = current[lane];
      current[lane] = y;

      // floor(2^v y / p) is the top v bits, or just below a boundary, one more.
      constexpr int rest = map.bits - map.digit_bits;
      Word digit = y >> rest;
      if (Which != Generator::gm29) digit = (y + (map.c * (digit + 1) >> map.digit_bits)) >> rest;
      if (Which == Generator::gm31) digit |= y == 0 ? 1 : 0;
      if (map.digit_bits == 3) digit &= digit_mask(map.digit_bits, lane);
      output |= digit << shifts[lane];
    }
    values[n] = output_as<T>(static_cast<uint32_t>(output));
  }
  for (int lane = 0; lane < map.lanes; ++lane) {
    words[2 * lane] = uint64_t{previous[lane]} << map.scale;
    words[2 * lane + 1] = uint64_t{current[lane]} << map.scale;
  }
}

// Words less than 227 apart do not depend on each other.
template <class T>
REPRISE_CLONED void fill_twister(uint64_t* words, T* values, size_t count) {
  constexpr size_t stretch = 4096;
  uint32_t sequence[twister::words + stretch];
  for (int i = 0; i < twister::words; ++i) sequence[i] = static_cast<uint32_t>(words[i]);
  for (size_t done = 0; done < count; done += stretch) {
    const size_t length = std::min(stretch, count - done);
    for (size_t n = 0; n < length; ++n) {
      sequence[n + twister::words] =
          definition::twist(sequence[n], sequence[n + 1], sequence[n + twister::middle]);
      values[done + n] = output_as<T>(definition::temper(sequence[n]));
    }
    std::copy_n(sequence + length, twister::words, sequence);
  }
  std::copy_n(sequence, twister::words, words);
}

// MRG32k3a and LFSR113 have no lanes of their own, so sections of the array run side by side.
constexpr int sections = 16;
constexpr int tile = 64;
// Below this, the jumps to the sections' starts cost more than they gain.
constexpr size_t least_section = 1 << 14;

// MRG32k3a's sums are below 2^53, so FP64 holds them exactly.
template <Generator Which>
using Column = std::conditional_t<Which == Generator::mrg32k3a, double, uint32_t>;
template <Generator Which>
using Columns = std::array<std::array<Column<Which>, sections>, 6>;

inline double reduce(double sum, double modulus) {
  constexpr double rounder = 0x1.8p52;
  const double centred = sum - (sum * (1 / modulus) + rounder - rounder) * modulus;
  return centred + (0.5 - std::copysign(0.5, centred + 0.5)) * modulus;
}

template <Generator Which>
[[gnu::always_inline]] inline uint32_t next_in_section(Columns<Which>& w, int at) {
  if constexpr (Which == Generator::lfsr113) {
    const auto step = [&](int i) {
      return w[i][at] = definition::tausworthe_step(lfsr113_words[i], w[i][at]);
    };
    return step(0) ^ step(1) ^ step(2) ^ step(3);
  } else {
    using namespace mrg;
    const double x = reduce(a12 * w[1][at] - a13 * w[0][at], m1);
    const double y = reduce(a21 * w[5][at] - a23 * w[3][at], m2);
    w[0][at] = std::exchange(w[1][at], std::exchange(w[2][at], x));
    w[3][at] = std::exchange(w[4][at], std::exchange(w[5][at], y));
    // Before AVX-512, only signed conversions are vectorised.
    const double output = x - y + (0.5 - std::copysign(0.5, x - y - 0.5)) * m1;
    return static_cast<uint32_t>(static_cast<std::int32_t>(output - 0x1p31)) ^ 0x80000000;
  }
}

template <Generator Which, class T>
REPRISE_CLONED void fill_sections(Columns<Which> columns, T* values, size_t section) {
  for (size_t done = 0; done < section; done += tile) {
    uint32_t outputs[tile][sections];
    for (auto& row : outputs) {
      REPRISE_OVER_LANES
      for (int at = 0; at < sections; ++at) row[at] = next_in_section<Which>(columns, at);
    }
    for (int at = 0; at < sections; ++at) {
      for (int n = 0; n < tile; ++n) values[at * section + done + n] = output_as<T>(outputs[n][at]);
    }
  }
}

template <Generator Which, class T>
State fill_side_by_side(State state, std::span<T> values) {
  if (const size_t section = values.size() / sections / tile * tile; section >= least_section) {
    Columns<Which> columns{};
    for (int at = 0; at < sections; ++at, state = skip(state, section)) {
      for (size_t i = 0; i < state.words.size(); ++i)
        columns[i][at] = static_cast<Column<Which>>(state.words[i]);
    }
    fill_sections<Which>(columns, values.data(), section);
    values = values.subspan(sections * section);
  }
  Engine<Which> engine(state);
  for (T& value : values) value = output_as<T>(engine());
  return engine.state();
}

}  // namespace

template <class T>
State simd_fill(const State& state, std::span<T> values) {
  return with_generator(state.generator, [&]<Generator Which>(Named<Which>) {
    State moved{Which, words_of(state, Which)};
    if constexpr (is_torus(Which)) {
      fill_torus<Which>(moved.words.data(), values.data(), values.size());
    } else if constexpr (Which == Generator::mt19937) {
      fill_twister(moved.words.data(), values.data(), values.size());
    } else {
      moved = fill_side_by_side<Which>(moved, values);
    }
    return moved;
  });
}

template State simd_fill(const State&, std::span<uint32_t>);
template State simd_fill(const State&, std::span<float>);
template State simd_fill(const State&, std::span<double>);

}  // namespace reprise::rng
