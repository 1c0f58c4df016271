// Generators for one thread of your own kernel. Build one on the host from a state, pass it by
// value, and give each thread its own part of the sequence:
//
//   __global__ void simulate(gpu::random::Lfsr113 generator, std::uint64_t each) {
//     generator.discard((blockIdx.x * blockDim.x + threadIdx.x) * each);
//     const float x = gpu::random::output_as<float>(generator());
//   }
//
// They need no library, and run on the host too.
#pragma once

#include <cstdint>

#include "gpu/rng/instructions.cuh"
#include "gpu/rng/modular.cuh"
#include "gpu/rng/residues.cuh"
#include "reference/rng/generators.hpp"

namespace reprise::gpu::random {

// As a float, the top 128 words round up to 1.
template <class T>
REPRISE_ANYWHERE T output_as(std::uint32_t word) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(word) * T(0x1p-32);
  } else {
    return word;
  }
}

template <std::uint32_t Least = 0, std::uint32_t Greatest = 0xffffffff>
struct OutputRange {
  using result_type = std::uint32_t;
  REPRISE_ANYWHERE static constexpr result_type min() { return Least; }
  REPRISE_ANYWHERE static constexpr result_type max() { return Greatest; }
};

// One lane of a torus generator.
template <Generator Which>
struct TorusLane {
  using Map = TorusConstants<Which>;
  using Residue = std::conditional_t<(Map::bits < 32), WordResidue<Which>, LimbResidue<Which>>;
  using Leap = Jump<Field<Map::bits, Map::c>, 2>;
  static constexpr int digit_bits = Map::digit_bits;

  REPRISE_ANYWHERE static Leap leap(std::uint64_t steps) {
    return Leap({{Residue::p - Map::q, Map::k}}, steps);
  }

  REPRISE_ANYWHERE void apply(const Leap& jump) {
    const auto moved = jump({{previous.get(), current.get()}});
    previous.set(moved.at[0]);
    current.set(moved.at[1]);
  }

  // Steps, and returns a word with the lane's digit at its top.
  REPRISE_ANYWHERE std::uint32_t next(int lane) {
    Residue made = previous;
    made.step(current);
    previous = current;
    current = made;
    return made.fraction() << (digit_bits - width(lane));
  }

  // How many bits of the output a lane gives, and where they go.
  REPRISE_ANYWHERE static constexpr int width(int lane) {
    return digit_bits == 3 && lane < 4 ? 2 : digit_bits;
  }
  REPRISE_ANYWHERE static constexpr int shift(int lane) {
    if (digit_bits == 1) return lane;
    return lane % 4 * 8 + (digit_bits == 4 ? lane / 4 * 4 : 6 - lane / 4 * 3);
  }
  // The lane of the digit that has this many below it.
  REPRISE_ANYWHERE static constexpr int lane_at(int place) {
    if (digit_bits == 1) return place;
    return digit_bits == 4 ? place / 2 + place % 2 * 4 : place / 3 + (2 - place % 3) * 4;
  }

  Residue previous;
  Residue current;
};

template <Generator Which>
class Torus : public OutputRange<> {
 public:
  using Lane = TorusLane<Which>;
  static constexpr int lane_count = rng::torus_map(Which).lanes;

  explicit Torus(const rng::State& state) {
    const std::uint64_t* words = words_of(state, Which).data();
    for (Lane& lane : lanes_) {
      for (auto* value : {&lane.previous, &lane.current})
        value->set(
            static_cast<typename Lane::Residue::Word>(*words++ >> rng::torus_map(Which).scale));
    }
  }

  REPRISE_ANYWHERE std::uint32_t operator()() {
    std::uint32_t output = 0;
    REPRISE_UNROLL
    for (int place = lane_count - 1; place >= 0; --place) {
      const int i = Lane::lane_at(place);
      output = shift_in(output, lanes_[i].next(i), Lane::width(i));
    }
    return output;
  }

  REPRISE_ANYWHERE void discard(std::uint64_t outputs) {
    const auto leap = Lane::leap(outputs);
    REPRISE_UNROLL
    for (int i = 0; i < lane_count; ++i) lanes_[i].apply(leap);
  }

  REPRISE_ANYWHERE const Lane& lane(int i) const { return lanes_[i]; }

 private:
  Lane lanes_[lane_count];
};

class Mrg32k3a : public OutputRange<1, rng::mrg::m1> {
 public:
  using First = Field<32, 0U - rng::mrg::m1>;
  using Second = Field<32, 0U - rng::mrg::m2>;

  // A jump that is worked out once, and made many times.
  struct Leap {
    REPRISE_ANYWHERE explicit Leap(std::uint64_t outputs)
        : x({{rng::mrg::m1 - rng::mrg::a13, rng::mrg::a12, 0}}, outputs),
          y({{rng::mrg::m2 - rng::mrg::a23, 0, rng::mrg::a21}}, outputs) {}

    Jump<First, 3> x;
    Jump<Second, 3> y;
  };

  explicit Mrg32k3a(const rng::State& state) {
    const std::uint64_t* words = words_of(state, Generator::mrg32k3a).data();
    for (int i = 0; i < 3; ++i) {
      x_.at[i] = static_cast<std::uint32_t>(words[i]);
      y_.at[i] = static_cast<std::uint32_t>(words[3 + i]);
    }
  }

  REPRISE_ANYWHERE std::uint32_t operator()() {
    using namespace rng::mrg;
    using std::uint64_t;
    const std::uint32_t x =
        First::trim(First::fold(uint64_t{a12} * x_.at[1] + uint64_t{a13} * (m1 - x_.at[0])));
    const std::uint32_t y = Second::trim(
        Second::fold(Second::fold(uint64_t{a21} * y_.at[2] + uint64_t{a23} * (m2 - y_.at[0]))));
    x_ = {{x_.at[1], x_.at[2], x}};
    y_ = {{y_.at[1], y_.at[2], y}};
    return x > y ? x - y : x - y + m1;
  }

  REPRISE_ANYWHERE void discard(const Leap& leap) {
    x_ = leap.x(x_);
    y_ = leap.y(y_);
  }
  REPRISE_ANYWHERE void discard(std::uint64_t outputs) { discard(Leap(outputs)); }

 private:
  Jump<First, 3>::Vector x_;
  Jump<Second, 3>::Vector y_;
};

// One of LFSR113's four words. Its top k bits are a window on a sequence of bits.
template <int Index>
struct TauswortheWord {
  static constexpr int k = rng::lfsr113_words[Index].k;
  static constexpr int q = rng::lfsr113_words[Index].q;
  static constexpr int s = rng::lfsr113_words[Index].s;

  template <int Bits = s>
  REPRISE_ANYWHERE static std::uint32_t step(std::uint32_t z) {
    return ((z << Bits) & (0xffffffffU << (32 - k + Bits))) ^ (((z << q) ^ z) >> (k - Bits));
  }

  // The window n bits on is the XOR of those j bits on, over the terms of z^n mod z^k + z^q + 1.
  REPRISE_ANYWHERE static std::uint32_t jump(std::uint32_t z, std::uint64_t outputs) {
    constexpr std::uint32_t period = (1U << k) - 1;
    const auto bits = static_cast<std::uint32_t>(outputs % period * s % period);
    std::uint64_t power = 1;
    for (int bit = k - 1; bit >= 0; --bit) {
      power = spread(power) << (bits >> bit) % 2;
      REPRISE_UNROLL
      for (int pass = 0; pass < 2; ++pass)
        power = (power & period) ^ (power >> k) ^ (power >> k << q);
    }
    std::uint32_t moved = 0;
    for (int j = 0; j < k; ++j, z = step<1>(z)) moved ^= (power >> j) % 2 == 1 ? z : 0;
    return moved;
  }

 private:
  // Bit j goes to bit 2j, which squares a polynomial over GF(2).
  REPRISE_ANYWHERE static std::uint64_t spread(std::uint64_t x) {
    x = (x | x << 16) & 0x0000ffff0000ffff;
    x = (x | x << 8) & 0x00ff00ff00ff00ff;
    x = (x | x << 4) & 0x0f0f0f0f0f0f0f0f;
    x = (x | x << 2) & 0x3333333333333333;
    return (x | x << 1) & 0x5555555555555555;
  }
};

class Lfsr113 : public OutputRange<> {
 public:
  explicit Lfsr113(const rng::State& state) {
    const std::uint64_t* words = words_of(state, Generator::lfsr113).data();
    for (std::uint32_t& z : z_) z = static_cast<std::uint32_t>(*words++);
  }

  REPRISE_ANYWHERE std::uint32_t operator()() {
    return next<0>() ^ next<1>() ^ next<2>() ^ next<3>();
  }

  REPRISE_ANYWHERE void discard(std::uint64_t outputs) {
    z_[0] = TauswortheWord<0>::jump(z_[0], outputs);
    z_[1] = TauswortheWord<1>::jump(z_[1], outputs);
    z_[2] = TauswortheWord<2>::jump(z_[2], outputs);
    z_[3] = TauswortheWord<3>::jump(z_[3], outputs);
  }

  // Steps one word alone.
  template <int Index>
  REPRISE_ANYWHERE std::uint32_t next() {
    return z_[Index] = TauswortheWord<Index>::step(z_[Index]);
  }

 private:
  std::uint32_t z_[4];
};

// Its 2.5 kB live in local memory, and it cannot jump: build each thread's from its own stream.
class Mt19937 : public OutputRange<> {
 public:
  explicit Mt19937(const rng::State& state) {
    const std::uint64_t* words = words_of(state, Generator::mt19937).data();
    for (std::uint32_t& word : ring_) word = static_cast<std::uint32_t>(*words++);
  }

  REPRISE_ANYWHERE std::uint32_t operator()() {
    const std::uint32_t word = ring_[at_];
    const int after = (at_ + 1) % size;
    ring_[at_] = twist(word, ring_[after], ring_[(at_ + rng::twister::middle) % size]);
    at_ = after;
    return temper(word);
  }

  // w(n + 624), from w(n), w(n + 1) and w(n + 397).
  REPRISE_ANYWHERE static std::uint32_t twist(std::uint32_t first, std::uint32_t second,
                                              std::uint32_t middle) {
    const std::uint32_t joined = second ^ ((first ^ second) & 0x80000000);
    return middle ^ (joined >> 1) ^ (second % 2 * rng::twister::matrix);
  }

  REPRISE_ANYWHERE static std::uint32_t temper(std::uint32_t word) {
    word ^= word >> 11;
    word ^= (word << 7) & rng::twister::temper_b;
    word ^= (word << 15) & rng::twister::temper_c;
    return word ^ (word >> 18);
  }

 private:
  static constexpr int size = rng::twister::words;

  std::uint32_t ring_[size];
  int at_ = 0;
};

using Gm19 = Torus<Generator::gm19>;
using Gm29 = Torus<Generator::gm29>;
using Gm31 = Torus<Generator::gm31>;
using Gm55 = Torus<Generator::gm55>;
using Gm61 = Torus<Generator::gm61>;
using Gq58x1 = Torus<Generator::gq58x1>;
using Gq58x3 = Torus<Generator::gq58x3>;
using Gq58x4 = Torus<Generator::gq58x4>;

template <Generator Which>
using DeviceGenerator = std::conditional_t<
    Which == Generator::mt19937, Mt19937,
    std::conditional_t<Which == Generator::mrg32k3a, Mrg32k3a,
                       std::conditional_t<Which == Generator::lfsr113, Lfsr113, Torus<Which>>>>;

}  // namespace reprise::gpu::random
