#include "reference/reduce/exact_sum.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace reprise::reference {

void ExactSum::merge(const ExactSum& other) {
  for (std::size_t e = 0; e < bins_.size(); ++e) bins_[e] += other.bins_[e];
}

double ExactSum::value() const {
  namespace big = boost::multiprecision;
  constexpr int bits = 2048 + 128;
  using Integer =
      big::number<big::cpp_int_backend<bits, bits, big::signed_magnitude, big::checked, void>>;
  Integer total = 0;
  for (std::size_t e = bins_.size(); e-- > 0;) total = 2 * total + bins_[e];
  if (total == 0) return 0;

  // Keep 64 bits. The lowest stands for all that were dropped, so the conversion rounds right.
  const Integer magnitude = abs(total);
  const int dropped = std::max(0, static_cast<int>(msb(magnitude)) - 63);
  const bool inexact = static_cast<int>(lsb(magnitude)) < dropped;
  const auto leading = static_cast<std::uint64_t>(magnitude >> dropped) | (inexact ? 1U : 0U);
  return total.sign() * std::ldexp(static_cast<double>(leading), dropped - 1075);
}

}  // namespace reprise::reference
