// Published claims, from datasets/<workload>/claims.json or a study. docs/reproducing.md describes
// each field.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/runner/cases/job.hpp"

namespace reprise::harness {

enum class Quantity { speedup, throughput, energy_ratio, error_percent, exponent, speedup_growth };

inline const std::vector<std::string> quantity_names{
    "speedup", "throughput", "energy_ratio", "error_percent", "exponent", "speedup_growth"};

// What the times of a study's claim cover.
enum class TimeScope { wall, span, kernel, printed };

inline const std::vector<std::string> time_scope_names{"wall", "span", "kernel", "printed"};

inline const std::string& scope_name(TimeScope scope) {
  return time_scope_names[static_cast<std::size_t>(scope)];
}

// How the source words its figure.
enum class ClaimKind { at_least, at_most, about, up_to, range, faster_than };

inline const std::vector<std::string> claim_kind_names{"at_least", "at_most", "about",
                                                       "up_to",    "range",   "faster_than"};

// As a baseline: whichever CPU implementation of the case passed and was the fastest.
inline constexpr const char* fastest_cpu = "fastest-cpu";

struct ClaimedCase {
  Case task;          // With only the implementations that the claim needs.
  Values parameters;  // With the defaults.
};

struct Claim {
  using Text = std::optional<std::string>;  // Empty where the source does not say.

  std::string workload;
  std::string name;
  std::string statement;
  std::string source;
  Quantity quantity = Quantity::speedup;
  ClaimKind kind = ClaimKind::at_least;
  std::optional<double> figure;
  std::optional<double> figure_to;  // The high end of a range.
  std::optional<int> digits;        // The significant digits that the source rounded to.
  Text reading;                     // How we got a figure from words.
  Text variant;
  Text baseline;
  Text shown_against;  // Gives a figure, and no verdict, where the baseline is unknown.
  std::optional<int> baseline_cores = 1;  // Empty for all cores of an unknown CPU.
  Text stand_in;
  Text size;
  Text precision;
  Text hardware;
  Text cpu;
  Text bound_by;  // The resource whose peak scales the figure to another GPU.
  Text timing_scope;
  Text like_for_like;
  std::vector<std::string> differences;

  // These are a study's alone.
  std::optional<TimeScope> scope;
  std::optional<double> error;  // Both sides are taken at this relative error.
  Text over;                    // The size, or the setting of a sweep, that an exponent is of.
  bool is_unchecked = false;    // The study has no outputs.

  std::vector<ClaimedCase> cases;
  Text tuned;
  bool is_over_a_cpu = false;

  bool is_ratio() const {
    return quantity == Quantity::speedup || quantity == Quantity::energy_ratio ||
           quantity == Quantity::speedup_growth;
  }
  bool is_a_slope() const {
    return quantity == Quantity::exponent || quantity == Quantity::speedup_growth;
  }
  bool is_of_a_study() const { return scope.has_value(); }
  const Text& measured_against() const { return baseline ? baseline : shown_against; }
  std::string label() const { return workload + "/" + name; }

  // What must be reached: the figure, less what the source's rounding may have added. For an upper
  // limit, what may not be passed. Empty if the source gives no figure.
  std::optional<double> threshold() const;
  // Past this, a measurement is more than the source claims. Empty if the claim is open-ended.
  std::optional<double> most_claimed() const;
};

// None if the workload has no such file. Throws InputError, naming the file and the claim.
std::vector<Claim> read_claims(const Workload& workload);

// Of the study whose cases these are. Throws InputError likewise.
std::vector<Claim> read_claims(const std::vector<Case>& study);

// Each case once, with all the implementations that its claims need.
std::vector<Case> cases_needed(const std::vector<Claim>& claims);

}  // namespace reprise::harness
