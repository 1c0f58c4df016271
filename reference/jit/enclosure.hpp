// Interval arithmetic on a program. Every right evaluation of an element lies within its interval,
// whichever multiply-adds were fused and whichever library gave the functions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/jit/program.hpp"

namespace reprise::jit {

// Where nothing is known, the ends are infinite.
template <class Wide>
struct IntervalOf {
  Wide low = 0;
  Wide high = 0;

  Wide middle() const { return low / 2 + high / 2; }
  Wide radius() const { return high / 2 - low / 2; }
};

template <class Wide>
class EnclosureOf {
 public:
  using Interval = IntervalOf<Wide>;

  // `roundoff` is that of the evaluation to be judged. The arguments must outlive this.
  EnclosureOf(const Program& program, const Data& data, double roundoff);

  // One for each result of the element at this position in C order.
  std::vector<Interval> operator()(std::int64_t position);
  // The same for a program without arrays, wherever its scalars lie in these ranges. They last
  // until the next call.
  std::span<const Interval> over(std::span<const Interval> scalars);
  // Whether an integer has left 64 bits, in any element so far.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  void enclose(std::int64_t position);
  Interval leaf(const Instruction& step, std::int64_t position) const;
  Interval widened(Interval exact, double roundings) const;

  const Program& program_;
  const Data& data_;
  double roundoff_;
  std::span<const Interval> ranges_;
  std::vector<double> roundings_;  // Of each instruction.
  std::vector<Interval> values_;
  std::vector<Interval> results_;
  bool has_overflowed_ = false;
};

// A long double holds every 64-bit integer, and has digits to spare. Intervals of doubles are far
// quicker, and serve where their last digit decides nothing.
using Interval = IntervalOf<long double>;
using Enclosure = EnclosureOf<long double>;

}  // namespace reprise::jit
