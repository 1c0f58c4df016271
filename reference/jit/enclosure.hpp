// Interval arithmetic on a program. Every right evaluation of an element lies within its interval,
// whichever multiply-adds were fused and whichever library gave the functions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/jit/program.hpp"

namespace reprise::jit {

// A long double holds every 64-bit integer. Where nothing is known, the ends are infinite.
struct Interval {
  long double low = 0;
  long double high = 0;

  long double middle() const { return low / 2 + high / 2; }
  long double radius() const { return high / 2 - low / 2; }
};

class Enclosure {
 public:
  // `roundoff` is that of the evaluation to be judged. The arguments must outlive this.
  Enclosure(const Program& program, const Data& data, double roundoff)
      : program_(program), data_(data), roundoff_(roundoff), values_(program.code.size()) {}

  // One for each result of the element at this position in C order.
  std::vector<Interval> operator()(std::int64_t position);
  // The same for a program without arrays, wherever its scalars lie in these ranges.
  std::vector<Interval> over(std::span<const Interval> scalars);
  // Whether an integer has left 64 bits, in any element so far.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  Interval leaf(const Instruction& step, std::int64_t position) const;
  Interval widened(Interval exact, double roundings) const;

  const Program& program_;
  const Data& data_;
  double roundoff_;
  std::span<const Interval> ranges_;
  std::vector<Interval> values_;
  bool has_overflowed_ = false;
};

}  // namespace reprise::jit
