// Holds each element to its limit, and counts how they fare.
#pragma once

#include "harness/core/agreement/rule.hpp"

namespace reprise::harness {

enum class Zone { pass, doubt, accumulated, fail };

struct Tally {
  struct Element {
    Zone zone = Zone::pass;
    double strain = -1;
    std::int64_t position = 0;
    double error = 0;
    double limit = 0;
    double size = 0;
  };

  Element worst;
  double largest_beyond = 0;
  // The rest are sums over the elements.
  double beyond = 0;   // Their limit for a pass.
  double outward = 0;  // Of those, how many err away from zero.

  double unpredictable = 0;
  double excused = 0;     // Of those, how many differ.
  double responsive = 0;  // They depend on the inputs, and can be predicted.

  // Errors that pass one by one may still add up. A count "on balance" is of those that err away
  // from zero, less the others.
  double sizes = 0;
  double errors = 0;
  double last_digits_on_balance = 0;
  double sheltered = 0;  // Far off by their own size, and too small beside the largest to fail.
  double sheltered_multiples_on_balance =
      0;  // Of those, the ones with the right sign and order of size.
};

// The two have one shape and one order.
Tally tally_of(const Variable& got, const Variable& expected, const Accuracy& accuracy,
               const Scales& scales, const Rule& rule);

}  // namespace reprise::harness
