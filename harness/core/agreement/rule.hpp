// How far one element may be off. docs/agreement.md gives the reasons.
#pragma once

#include <algorithm>
#include <string>

#include "harness/core/agreement/accuracy.hpp"
#include "harness/core/agreement/scales.hpp"

namespace reprise::harness {

struct Limits {
  double pass = 0;
  double doubt = 0;        // Up to here, the data cannot decide.
  double accumulated = 0;  // Nor up to here, if the errors lean one way.
  bool is_predictable = true;
};

class Rule {
 public:
  Rule(const Accuracy& accuracy, const Variable& expected);

  // `value` is the expected one.
  Limits at(const Scale& scale, std::int64_t position, double value) const;
  // No element's limit is less, and it is quicker to tell.
  double least_at(const Scale& scale, double size) const {
    return std::min(cap_, absolute_ + of_largest_ * scale.largest +
                              relative_ * std::max(size, of_typical_ * scale.typical));
  }

  bool is_exact() const { return absolute_ == 0 && of_largest_ == 0 && relative_ == 0; }
  double operations() const { return operations_; }
  // What rounding leaves, relative to the element.
  double relative() const { return relative_; }
  std::string reason() const;

 private:
  void allow_for_response(Limits& limits, const Scale& scale, double own, Response response) const;

  const Accuracy& accuracy_;
  double roundoff_;
  double operations_ = 1;
  double absolute_ = 0;
  double of_largest_ = 0;
  double of_typical_ = 0;
  double relative_ = 0;
  double doubt_of_largest_ = 0;
  double cap_;
};

}  // namespace reprise::harness
