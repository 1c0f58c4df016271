// Arithmetic modulo 2^bits - c, and jumps of a linear recurrence over it. Nothing here divides.
#pragma once

#include <cstdint>
#include <type_traits>

#include "gpu/rng/instructions.cuh"

namespace reprise::gpu::random {

template <int Bits, std::uint32_t C>
struct Field {
  using Word = std::conditional_t<(Bits <= 32), std::uint32_t, std::uint64_t>;
  __extension__ using Wide = std::conditional_t<(Bits <= 32), std::uint64_t, unsigned __int128>;
  static constexpr auto prime = static_cast<Word>((Wide{1} << Bits) - C);

  // 2^bits is c, so the high part folds onto the low one.
  REPRISE_ANYWHERE static Wide fold(Wide x) {
    return Wide{static_cast<Word>(x >> Bits)} * C + (x & ((Wide{1} << Bits) - 1));
  }
  // For x below twice the prime.
  REPRISE_ANYWHERE static Word trim(Wide x) {
    return static_cast<Word>(x >= prime ? x - prime : x);
  }

  REPRISE_ANYWHERE static Word multiply_add(Word a, Word b, Word c) {
    return trim(fold(fold(Wide{a} * b + c)));
  }
};

// Of x(n + Order) = sum of factors[j] x(n + j). Then x(n + steps) is the same sum with the
// coefficients of z^steps modulo the characteristic polynomial.
template <class Field, int Order>
class Jump {
 public:
  using Word = typename Field::Word;
  struct Vector {
    Word at[Order];
  };

  REPRISE_ANYWHERE Jump(const Vector& factors, std::uint64_t steps) {
    const auto times_z_plus = [&](const Vector& a, const Vector& added) {
      Vector sum;
      REPRISE_UNROLL
      for (int j = 0; j < Order; ++j) {
        const Word carried =
            Field::trim(typename Field::Wide{j > 0 ? a.at[j - 1] : 0} + added.at[j]);
        sum.at[j] = Field::multiply_add(a.at[Order - 1], factors.at[j], carried);
      }
      return sum;
    };
    Vector power{{1}};
    int bit = 0;
    while (bit < 64 && steps >> bit != 0) ++bit;
    while (bit-- > 0) {
      Vector square{};
      REPRISE_UNROLL
      for (int i = Order - 1; i >= 0; --i) {
        Vector scaled;
        REPRISE_UNROLL
        for (int j = 0; j < Order; ++j)
          scaled.at[j] = Field::multiply_add(power.at[i], power.at[j], 0);
        square = times_z_plus(square, scaled);
      }
      power = (steps >> bit) % 2 == 1 ? times_z_plus(square, {}) : square;
    }
    REPRISE_UNROLL
    for (int i = 0; i < Order; ++i) rows_[i] = i == 0 ? power : times_z_plus(rows_[i - 1], {});
  }

  // The state is its last values, oldest first.
  REPRISE_ANYWHERE Vector operator()(const Vector& state) const {
    Vector moved{};
    REPRISE_UNROLL
    for (int i = 0; i < Order; ++i) {
      REPRISE_UNROLL
      for (int j = 0; j < Order; ++j)
        moved.at[i] = Field::multiply_add(rows_[i].at[j], state.at[j], moved.at[i]);
    }
    return moved;
  }

 private:
  Vector rows_[Order];
};

}  // namespace reprise::gpu::random
