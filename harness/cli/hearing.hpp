// What `reproduce` does alike for our own claims and for a study's.
#pragma once

#include "harness/cli/commands.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/runner/claims/verdict.hpp"

namespace reprise::harness {

std::vector<ClaimVerdict> judge_claims(const std::vector<Claim>& claims,
                                       const PublishedPeaks& peaks, const Machine& machine,
                                       const std::vector<CaseRecord>& cases);

// A claim that its source leaves open, with no figure or baseline, is none that a run could test.
std::string what_is_untested(const std::vector<ClaimVerdict>& verdicts);

// A failed check counts too, though it only makes its claim untestable.
int status_with(const std::vector<ClaimVerdict>& verdicts, bool is_in_doubt, int of_the_cases);

// `reproduce --spec`, with --from and without.
int judge_stored_study(const ReproduceRequest& request, const Workloads& workloads,
                       const Outputs& outputs);
int run_study(const Invocation& invocation, const ReproduceRequest& request,
              const Outputs& outputs);

}  // namespace reprise::harness
