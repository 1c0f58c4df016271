// Whether a result, from any program, is one that the formula's roundings allow.
#pragma once

#include <functional>
#include <utility>

#include "reference/jit/enclosure.hpp"

namespace reprise::jit {

using Intervals = std::vector<Interval>;

// Finds the number of a result that lies farthest out in its interval.
class Audit {
 public:
  // The result's real numbers, by their position. A complex one's parts come in turn.
  using Parts = std::function<long double(std::int64_t)>;

  // Intervals are a thousand times slower than the formula.
  static constexpr std::int64_t sample_size = 1 << 15;

  struct Finding {
    double share = 0;  // In half-widths of the interval.
    std::int64_t position = 0;
    long double value = 0;
    Interval interval;
  };

  explicit Audit(Parts result) : result_(std::move(result)) {}

  void consider(std::int64_t element, const Intervals& intervals);
  // Elements that are evenly spread, and both ends.
  void consider_sample(const Program& program, const Data& data, double roundoff);

  const Finding& worst() const { return worst_; }
  bool has_failed() const { return worst_.share > 1; }
  // The numbers whose intervals are infinite.
  std::int64_t unbounded() const { return unbounded_; }
  // Whether the intervals' half-widths are over this share of the numbers' sizes.
  bool is_wider_than(double share) const { return half_widths_ > share * sizes_; }

 private:
  Parts result_;
  Finding worst_;
  std::int64_t unbounded_ = 0;
  long double half_widths_ = 0;
  long double sizes_ = 0;
};

// Between a sample's elements. It is odd, so as not to keep to one column.
inline std::int64_t sample_stride(const Data& data) {
  return data.count() / Audit::sample_size | 1;
}

// Of a reduction. With a stride over 1, only the widths mean anything. `summing` is the additions'
// relative error.
Intervals enclose_totals(const Program& program, const Data& data, std::int64_t stride,
                         double roundoff, double summing);

// Whether every integer, and their sum, stays within 64 bits. Integers wrap alike on both
// processors, so agreement cannot show it.
bool integers_fit(const Program& program, const Data& data);

}  // namespace reprise::jit
