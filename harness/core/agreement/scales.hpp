// How large a variable's real values are, with fill values, NaN and infinities left out.
#pragma once

#include <algorithm>
#include <vector>

#include "harness/core/arrays/variable.hpp"

namespace reprise::harness {

struct Scale {
  double largest = 0;
  double typical = 0;  // About the median of those that are not zero.
  // The largest that might set the scale: a lone peak that may be a fill value, or another column.
  double doubtful = 0;
};

// In the order in which the elements are stored.
struct Axis {
  std::int64_t length = 1;
  std::int64_t stride = 1;

  std::int64_t index_of(std::int64_t position) const { return position / stride % length; }

  // Calls visit(index, offset, end, step) for evenly spaced elements of one index, until it has had
  // the `count` from `first` on.
  template <class Visit>
  void for_runs(std::int64_t first, std::int64_t count, const Visit& visit) const {
    const std::int64_t step = stride == 1 ? length : 1;
    for (std::int64_t offset = 0; offset < (stride == 1 ? std::min(step, count) : count);) {
      const std::int64_t next = offset + stride - (first + offset) % stride;
      visit(index_of(first + offset), offset, stride == 1 ? count : std::min(next, count), step);
      offset = next;
    }
  }
};

// An array may hold another quantity at each index of a short axis. Such a part has a scale of its
// own.
class Scales {
 public:
  Scales(const Variable& expected, double roundoff);

  const Scale& whole() const { return whole_; }
  const Axis& axis() const { return axis_; }
  const Scale& at(std::int64_t position) const { return parts_[axis_.index_of(position)]; }
  std::int64_t real_values() const { return real_values_; }

 private:
  Axis axis_;
  std::vector<Scale> parts_;
  Scale whole_;
  std::int64_t real_values_ = 0;
};

// Values up to this may be no more than the rounding of quantities near 1.
double noise_ceiling(double roundoff);

}  // namespace reprise::harness
