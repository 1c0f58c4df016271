#pragma once

#include "reference/support/dense.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::reference {

// How many of the singular values stay. Adds what the rest weigh to `loss`.
inline Eigen::Index truncate(const Vector<double>& s, int chi, double cutoff, tebd::Loss& loss) {
  const Eigen::Index kept = std::min<Eigen::Index>(chi, (s.array() > cutoff * s[0]).count());
  const double dropped = s.tail(s.size() - kept).squaredNorm() / s.squaredNorm();
  loss.discarded += dropped;
  if (kept < s.size() && s[kept] > (1 - tebd::ambiguous_relative_gap) * s[kept - 1]) {
    loss.ambiguous += dropped;
  }
  return kept;
}

inline double entropy_of(const double* values, int count) {
  double entropy = 0;
  for (int i = 0; i < count && values[i] > 0; ++i)
    entropy -= 2 * values[i] * values[i] * std::log(values[i]);
  return entropy;
}

}  // namespace reprise::reference
