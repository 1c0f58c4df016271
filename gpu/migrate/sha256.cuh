// One thread's SHA-256.
#pragma once

#include "reference/migrate/types.hpp"

namespace reprise::gpu::migrate_kernels {

using std::int64_t;
using std::uint32_t;
using std::uint8_t;

// Selectors of __byte_perm(word, before). The first turns a word to big-endian. The second also
// moves it past a prefix, so that its first byte is the last of the word before.
inline constexpr uint32_t reverse_bytes = 0x0123;
inline constexpr uint32_t reverse_past_prefix = 0x7012;

// The padding starts with one set bit.
inline constexpr int end_mark = 0x80;

// A block takes about 1,000 shifts and logical operations, which only the integer unit can do, and
// 600 additions. As multiply-adds by a 1 that the compiler cannot see, those go to the other unit.
template <bool Tuned>
struct Adder {
  uint32_t one;

  __device__ uint32_t operator()(uint32_t a, uint32_t b) const {
    if constexpr (!Tuned) return a + b;
    uint32_t sum = 0;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(one), "r"(b));
    return sum;
  }
};

__device__ inline uint32_t rotated(uint32_t x, int by) {
  return __funnelshift_r(x, x, by);
}

// Unrolled, so that the eight variables and the sixteen words only change their names.
template <class Add>
__device__ __forceinline__ void compress(uint32_t (&state)[8], uint32_t (&w)[16], Add add) {
  constexpr auto constants = migrate::round_constants;
  uint32_t v[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) v[i] = state[i];
#pragma unroll
  for (int t = 0; t < 64; ++t) {
    if (t >= 16) {
      // W[t] = W[t-16] + W[t-7] + sigma0(W[t-15]) + sigma1(W[t-2]), in a ring of sixteen.
      const uint32_t x = w[(t + 1) % 16];
      const uint32_t y = w[(t + 14) % 16];
      w[t % 16] = add(
          add(w[t % 16], w[(t + 9) % 16]),
          add(rotated(x, 7) ^ rotated(x, 18) ^ x >> 3, rotated(y, 17) ^ rotated(y, 19) ^ y >> 10));
    }
    const auto at = [&](int i) -> uint32_t& { return v[(i + 64 - t) % 8]; };
    const uint32_t a = at(0);
    const uint32_t e = at(4);
    // T1 = W[t] + K[t] + h + Ch(e, f, g) + Sigma1(e)
    const uint32_t early = add(add(w[t % 16], constants[t]), at(7));
    const uint32_t t1 = add(add(early, (e & at(5)) | (~e & at(6))),
                            rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25));
    // The next e is d + T1, and the next a is T1 + Maj(a, b, c) + Sigma0(a).
    at(3) = add(at(3), t1);
    at(7) = add(add(t1, (a & at(1)) | (at(2) & (a | at(1)))),
                rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22));
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) state[i] = add(state[i], v[i]);
}

// The big-endian word at `first` of the padded message, where byte -1 is the prefix.
__device__ inline uint32_t padded_word(const uint8_t* message, int64_t length, int prefix,
                                       int64_t first) {
  uint32_t word = 0;
  if (first > length) return word;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int64_t at = first + i;
    word = word << 8 | (at < 0 ? prefix : at < length ? message[at] : at == length ? end_mark : 0);
  }
  return word;
}

struct alignas(16) Words {
  uint32_t at[8];
};

// As a digest lies in memory.
template <bool Tuned>
__device__ Words hash(const uint8_t* message, int64_t length, migrate::Prefix kind, uint32_t one) {
  constexpr auto first_state = migrate::first_state;
  const int prefix = static_cast<int>(kind);
  const int shift = prefix < 0 ? 0 : 1;
  const int64_t blocks = (length + shift + 8) / 64 + 1;
  const bool aligned = Tuned && reinterpret_cast<std::uintptr_t>(message) % sizeof(uint4) == 0;
  const int64_t wide_blocks = aligned ? length / 64 : 0;
  const uint32_t selector = shift == 0 ? reverse_bytes : reverse_past_prefix;
  uint32_t before = static_cast<uint32_t>(prefix) << 24;
  uint32_t state[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) state[i] = first_state[i];
  for (int64_t block = 0; block < blocks; ++block) {
    uint32_t w[16];
    if (block < wide_blocks) {
#pragma unroll
      for (int i = 0; i < 16; i += 4) {
        const uint4 four = __ldg(reinterpret_cast<const uint4*>(message) + 4 * block + i / 4);
        w[i] = __byte_perm(four.x, before, selector);
        w[i + 1] = __byte_perm(four.y, four.x, selector);
        w[i + 2] = __byte_perm(four.z, four.y, selector);
        w[i + 3] = __byte_perm(four.w, four.z, selector);
        before = four.w;
      }
    } else {
#pragma unroll
      for (int i = 0; i < 16; ++i)
        w[i] = padded_word(message, length, prefix, 64 * block + 4 * i - shift);
      if (block == blocks - 1) {
        // The length in bits, as two words.
        w[14] = static_cast<uint32_t>((length + shift) >> 29);
        w[15] = static_cast<uint32_t>((length + shift) << 3);
      }
    }
    compress(state, w, Adder<Tuned>{one});
  }
  Words digest;
#pragma unroll
  for (int i = 0; i < 8; ++i) digest.at[i] = __byte_perm(state[i], 0, reverse_bytes);
  return digest;
}

}  // namespace reprise::gpu::migrate_kernels
