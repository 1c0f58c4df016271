#include "harness/cli/hearing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace reprise::harness {

std::vector<ClaimVerdict> judge_claims(const std::vector<Claim>& claims,
                                       const PublishedPeaks& peaks, const Machine& machine,
                                       const std::vector<CaseRecord>& cases) {
  std::vector<ClaimVerdict> verdicts;
  verdicts.reserve(claims.size());
  for (const Claim& claim : claims) verdicts.push_back(judge_claim(claim, machine, cases, peaks));
  return verdicts;
}

std::string what_is_untested(const std::vector<ClaimVerdict>& verdicts) {
  if (verdicts.empty()) return "the study makes no claim";
  if (std::ranges::count(verdicts, Ruling::not_testable, &ClaimVerdict::ruling) ==
      std::ssize(verdicts))
    return "no claim was tested";
  std::vector<std::string> names;
  for (const ClaimVerdict& verdict : verdicts) {
    const Claim& claim = verdict.claim;
    if (verdict.lacks_a_run) names.push_back(claim.is_of_a_study() ? claim.name : claim.label());
  }
  return names.empty() ? "" : fmt::format("not tested: {}", fmt::join(names, ", "));
}

int status_with(const std::vector<ClaimVerdict>& verdicts, bool is_in_doubt, int of_the_cases) {
  if (of_the_cases != 0 && of_the_cases != static_cast<int>(ExitStatus::inconclusive))
    return of_the_cases;
  if (std::ranges::any_of(verdicts, &ClaimVerdict::refuted))
    return static_cast<int>(ExitStatus::failed);
  return is_in_doubt ? static_cast<int>(ExitStatus::inconclusive) : of_the_cases;
}

}  // namespace reprise::harness
