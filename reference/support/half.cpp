#include "reference/support/half.hpp"

#include <Eigen/Core>

namespace reprise {

Float16 to_float16(float value) {
  return {Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value))};
}

BFloat16 to_bfloat16(float value) {
  return {Eigen::numext::bit_cast<std::uint16_t>(Eigen::bfloat16(value))};
}

}  // namespace reprise
