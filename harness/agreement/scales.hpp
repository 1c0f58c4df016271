// How large a variable's real values are, with fill values, NaN and infinities left out.
#pragma once

#include <vector>

#include "formats/variable.hpp"

namespace reprise::harness {

struct Scale {
  double largest = 0;
  double typical = 0;  // About the median of those that are not zero.
  // The largest that might set the scale: a lone peak that may be a fill value, or another column.
  double doubtful = 0;
};

// An array with a short first or last axis may hold a quantity at each index of it. Such a part has
// a scale of its own.
class Scales {
 public:
  Scales(const Variable& expected, double roundoff);

  const Scale& whole() const { return whole_; }
  // In the order in which the elements are stored.
  const Scale& at(std::int64_t position) const { return parts_[part_of(position)]; }
  std::int64_t real_values() const { return real_values_; }

  // Calls visit(part, offset, end, step) for evenly spaced elements of one part, until it has had
  // the `count` from `first` on.
  template <class Visit>
  void for_runs(std::int64_t first, std::int64_t count, const Visit& visit) const {
    const std::int64_t step = stride_ == 1 ? std::ssize(parts_) : 1;
    for (std::int64_t offset = 0; offset < (stride_ == 1 ? std::min(step, count) : count);) {
      const std::int64_t next = offset + stride_ - (first + offset) % stride_;
      visit(part_of(first + offset), offset, stride_ == 1 ? count : std::min(next, count), step);
      offset = next;
    }
  }

 private:
  std::size_t part_of(std::int64_t position) const { return position / stride_ % parts_.size(); }

  Scale whole_;
  std::vector<Scale> parts_{1};
  std::int64_t stride_ = 1;
  std::int64_t real_values_ = 0;
};

// Values up to this may be no more than the rounding of quantities near 1.
double noise_ceiling(double roundoff);

}  // namespace reprise::harness
