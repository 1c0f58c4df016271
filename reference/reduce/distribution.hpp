// The inputs of the paper's experiments, drawn in FP32, and one that uses every digit of FP64.
#pragma once

#include <cmath>
#include <cstdint>

#include "reference/support/splitmix.hpp"

namespace reprise::reduce {

enum class Distribution { uniform, signed_uniform, constant, normal, wide };

inline double draw(Distribution distribution, const SplitMix& stream, std::uint64_t k) {
  switch (distribution) {
    case Distribution::uniform: return stream.uniform(k);
    case Distribution::signed_uniform: return stream.signed_uniform(k);
    case Distribution::normal: return static_cast<float>(stream.normal(k));
    case Distribution::wide:
      return std::ldexp(static_cast<double>(stream.bits(k) >> 11) * 0x1p-52 - 1,
                        static_cast<int>((stream.bits(k) & 0x7ff) % 25) - 12);
    case Distribution::constant: break;
  }
  return 0.01F;
}

}  // namespace reprise::reduce
