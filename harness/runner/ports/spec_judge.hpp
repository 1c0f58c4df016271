// Judges the outputs that a spec describes.
#pragma once

#include "harness/core/agreement/array_check.hpp"
#include "harness/runner/ports/spec.hpp"
#include "harness/runner/ports/spread.hpp"

namespace reprise::harness {

// From the spec alone. `precision` is the one that the port declares, if any.
Accuracy accuracy_of(const SpecArray& output, std::optional<DType> precision);

void add_fill(const SpecArray& output, Variable& variable);

// Of an output that is no estimate.
Agreements judge_output(const Spec& spec, const std::string& name, const Array& got,
                        const Array& expected, const Accuracy& accuracy);

// Of one case, whose reference can be run again. It does so only as far as it must, and remembers
// what it saw.
class SpecJudge {
 public:
  SpecJudge(const Spec& spec, Values parameters, Spread::Rerun rerun)
      : spec_(spec), parameters_(std::move(parameters)), rerun_(std::move(rerun)) {}

  Verdict verdict(const Pairing& evidence, std::optional<DType> precision);

 private:
  Agreements judge(const std::string& name, const Pairing& evidence, Accuracy accuracy);
  double with_steps(double operations, const std::string& output, Spread& spread) const;
  void doubt_unmeasured(Agreements& parts, const Arrays& inputs, DType precision) const;
  double longest_sum(const std::string& name, const Pairing& evidence) const;

  const Spec& spec_;
  Values parameters_;
  Spread::Rerun rerun_;
  std::map<double, Spread> spreads_;  // By roundoff.
};

}  // namespace reprise::harness
