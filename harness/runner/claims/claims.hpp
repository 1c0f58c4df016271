// Published claims, from datasets/<workload>/claims.json. docs/reproducing.md describes each field.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/runner/cases/job.hpp"

namespace reprise::harness {

enum class Quantity { speedup, throughput, energy_ratio, error_percent };

inline const std::vector<std::string> quantity_names{"speedup", "throughput", "energy_ratio",
                                                     "error_percent"};

struct Claim {
  using Text = std::optional<std::string>;  // Empty where the source does not say.

  std::string workload;
  std::string name;
  std::string statement;
  std::string source;
  Quantity quantity = Quantity::speedup;
  std::optional<double> figure;
  Text variant;
  Text baseline;
  Text shown_against;  // Gives a figure, and no verdict, where the baseline is unknown.
  int baseline_cores = 1;
  Text stand_in;
  Text size;
  Text precision;
  Text hardware;
  Text timing_scope;
  Text like_for_like;
  std::vector<std::string> differences;

  Case task;          // With only the implementations that this claim needs.
  Values parameters;  // The case's, with the defaults.
  Text tuned;

  bool is_ratio() const {
    return quantity == Quantity::speedup || quantity == Quantity::energy_ratio;
  }
  const Text& measured_against() const { return baseline ? baseline : shown_against; }
};

// None if the workload has no such file. Throws InputError, naming the file and the claim.
std::vector<Claim> read_claims(const Workload& workload);

// Each case once, with all the implementations that its claims need.
std::vector<Case> cases_needed(const std::vector<Claim>& claims);

}  // namespace reprise::harness
