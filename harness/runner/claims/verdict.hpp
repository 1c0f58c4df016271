// A claim held against measured cases. Arithmetic on records alone.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/report/record.hpp"
#include "harness/runner/claims/claims.hpp"

namespace reprise::harness {

enum class Ruling { reproduced, not_reproduced, holds_here, does_not_hold_here, not_testable };

std::string_view name_of(Ruling ruling);

struct ClaimVerdict {
  Claim claim;
  Ruling ruling = Ruling::not_testable;
  std::string reason;  // Why it is not testable.
  // The claim's quantity for the paper's design and for our kernel. Where no interval is measured,
  // both ends are the value.
  std::optional<Ratio> measured;
  std::optional<Ratio> tuned;
  std::string unit;  // Of a throughput.
  // The two again, over the harder CPU baselines, if the claim's is one core.
  Speedup fairer;
  Speedup fairer_tuned;
  std::vector<std::string> differences;
  bool lacks_a_run = false;  // It is not testable, though its source says enough.
  bool marginal = false;     // It holds by the interval alone: the value falls short.

  bool held() const { return ruling == Ruling::reproduced || ruling == Ruling::holds_here; }
  bool refuted() const { return !held() && ruling != Ruling::not_testable; }
};

// "Tesla V100" names a "Tesla V100-SXM2-16GB", and neither a V100S nor a slice of one.
bool is_same_gpu_model(const std::string& published, const std::string& device);

// By parameters, as a user's suite may give the claim's name to another problem. Null if absent.
const CaseRecord* find_case(const Claim& claim, const std::vector<CaseRecord>& cases);

ClaimVerdict judge_claim(const Claim& claim, const Machine& machine,
                         const std::vector<CaseRecord>& cases);

}  // namespace reprise::harness
