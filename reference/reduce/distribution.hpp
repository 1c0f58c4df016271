// The inputs of the paper's experiments, drawn in FP32.
#pragma once

#include <cstdint>

#include "reference/support/splitmix.hpp"

namespace reprise::reduce {

enum class Distribution { uniform, signed_uniform, constant, normal };

inline float draw(Distribution distribution, const SplitMix& stream, std::uint64_t k) {
  switch (distribution) {
    case Distribution::uniform: return stream.uniform(k);
    case Distribution::signed_uniform: return stream.signed_uniform(k);
    case Distribution::normal: return static_cast<float>(stream.normal(k));
    case Distribution::constant: break;
  }
  return 0.01F;
}

}  // namespace reprise::reduce
