// The Metropolis update in each coding. A word holds one site of several replicas, so its
// neighbours are whole words at any lattice size. A coding is made for four rows of one column, and
// asked for each row which spins flip, given the four words of unsatisfied bonds.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "gpu/anneal/bits.cuh"
#include "reference/anneal/stream.hpp"

namespace reprise::gpu::anneal_kernels {

using anneal::Stream;
using Bonds = std::array<std::uint32_t, 4>;

struct Rule {
  Rule(const Stream& stream, const anneal::Thresholds& thresholds)
      : stream(stream), thresholds(thresholds) {
    for (int plane = 0; plane < 32; ++plane) {
      const std::uint32_t none = thresholds.none >> (31 - plane) & 1;
      const std::uint32_t one = thresholds.one >> (31 - plane) & 1;
      verdicts[plane] = {one - none, 0 - none};
    }
  }

  // A plane's bit of `one` where the mask is set, and of `none` elsewhere. That is the mask, its
  // complement, all or nothing: one multiply-add, on a pipe that has time to spare.
  __device__ std::uint32_t verdict(int plane, std::uint32_t mask) const {
    return mask * verdicts[plane].first + verdicts[plane].second;
  }

  Stream stream;
  anneal::Thresholds thresholds;
  std::array<std::pair<std::uint32_t, std::uint32_t>, 32> verdicts{};
};

struct Quad {
  std::uint32_t index;
  int colour;
  std::uint32_t sweep;
  std::uint32_t group;
};

__device__ inline std::uint32_t select(std::uint32_t mask, std::uint32_t set, std::uint32_t clear) {
  return bitwise < (bit_a & bit_b) | (~bit_a & bit_c) > (mask, set, clear);
}

struct BondCount {
  __device__ explicit BondCount(const Bonds& bonds) {
    const auto [a, b, c, d] = bonds;
    const std::uint32_t any_of_three = a | b | c;
    two_or_more = select(a ^ b, c, a) | (any_of_three & d);
    one_or_more = any_of_three | d;
  }
  std::uint32_t one_or_more;
  std::uint32_t two_or_more;
};

// Twelve random words decide nearly all of 32 flips, and no replica is ever handled alone.
class MultiSpin {
 public:
  using Word = std::uint32_t;
  static constexpr int replicas = 32;
  static constexpr int threads = 128;

  __device__ MultiSpin(const Rule& rule, const Quad& quad) : rule_(rule), quad_(quad) {
    const Draw draw = rule.stream.four_rows(quad.index, quad.colour, quad.sweep, quad.group);
    sequence_ = {draw[0], draw[1], draw[2]};
  }

  __device__ Word flips(int /*row*/, std::uint32_t site, const Bonds& bonds) {
    const BondCount count(bonds);
    Word flips = 0;
    Word decided = count.two_or_more;
    // The first plane comes last, and overrules the others.
#pragma unroll
    for (int plane = Stream::early_planes - 1; plane > 0; plane -= 2) {
      const Word later = sequence_.next();
      const Word earlier = sequence_.next();
      flips = select(later, rule_.verdict(plane, count.one_or_more), flips);
      flips = select(earlier, rule_.verdict(plane - 1, count.one_or_more), flips);
      decided = bitwise < bit_a | bit_b | bit_c > (decided, later, earlier);
    }
#pragma unroll 1
    for (int batch = Stream::early_planes / 4; ~decided != 0 && batch < 8; ++batch) {
      const Draw late = rule_.stream.late_planes(site, quad_.sweep, quad_.group, batch);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        flips |= late[i] & ~decided & rule_.verdict(4 * batch + i, count.one_or_more);
        decided |= late[i];
      }
    }
    return flips | count.two_or_more;
  }

 private:
  const Rule& rule_;
  Quad quad_;
  anneal::Sequence sequence_{};
};

// A byte for each spin, and four replicas' bytes at a time. The paper takes one.
template <class Bytes, int Threads>
class SingleSpin {
 public:
  using Word = Bytes;
  static constexpr int replicas = sizeof(Word);
  static constexpr int threads = Threads;

  __device__ SingleSpin(const Rule& rule, const Quad& quad) {
#pragma unroll
    for (int member = 0; member < replicas; ++member) {
      const Draw draw = rule.stream.four_rows(quad.index, quad.colour, quad.sweep,
                                              replicas * quad.group + member);
#pragma unroll
      for (int row = 0; row < 4; ++row) {
        if (draw[row] < rule.thresholds.one) luck_[row] += 1U << 8 * member;
        if (draw[row] < rule.thresholds.none) luck_[row] += 1U << 8 * member;
      }
    }
  }

  // A spin flips if its unsatisfied bonds and the thresholds that it is under make two or more.
  __device__ Word flips(int row, std::uint32_t /*site*/, const Bonds& bonds) const {
    return (luck_[row] + bonds[0] + bonds[1] + bonds[2] + bonds[3]) >> 3 & 0x01010101;
  }

 private:
  // Two more carry into bit 3.
  std::array<std::uint32_t, 4> luck_{0x06060606, 0x06060606, 0x06060606, 0x06060606};
};

using TunedSingleSpin = SingleSpin<std::uint32_t, 256>;
using PaperSingleSpin = SingleSpin<std::uint8_t, 128>;

// Each replica compares a number of its own.
class PaperMultiSpin {
 public:
  using Word = std::uint32_t;
  static constexpr int replicas = 32;
  static constexpr int threads = 256;

  __device__ PaperMultiSpin(const Rule& rule, const Quad& quad)
      : thresholds_(rule.thresholds),
        draw_(rule.stream.four_rows(quad.index, quad.colour, quad.sweep, quad.group)) {}

  __device__ Word flips(int row, std::uint32_t /*site*/, const Bonds& bonds) const {
    Word under_one = 0;
    Word under_none = 0;
    std::uint32_t number = draw_[row];
#pragma unroll
    for (int member = 0; member < replicas; ++member, number = Stream::next(number)) {
      if (number < thresholds_.one) under_one |= 1U << member;
      if (number < thresholds_.none) under_none |= 1U << member;
    }
    const BondCount count(bonds);
    return count.two_or_more | select(count.one_or_more, under_one, under_none);
  }

 private:
  anneal::Thresholds thresholds_;
  Draw draw_;
};

}  // namespace reprise::gpu::anneal_kernels
