#include "harness/runner/claims/verdict.hpp"

#include <boost/math/distributions/normal.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/core/report/figures.hpp"
#include "harness/runner/claims/study_figures.hpp"

namespace reprise::harness {
namespace {

// From worst to best.
enum class Support { fails, open, holds };

Support support_in(const CaseFigures& figures, ClaimKind kind, double threshold) {
  const std::optional<Ratio>& figure = figures.measured;
  if (!figure) return Support::open;
  if (kind == ClaimKind::at_most) return figure->low <= threshold ? Support::holds : Support::fails;
  if (kind != ClaimKind::faster_than)
    return figure->high >= threshold ? Support::holds : Support::fails;
  if (figure->low > threshold) return Support::holds;
  return figure->high <= threshold ? Support::fails : Support::open;
}

// One case can bear out "up to", and one can refute any other kind. Otherwise all must be there.
Support support_for(const ClaimVerdict& verdict, double threshold) {
  const ClaimKind kind = verdict.claim.kind;
  const auto support = [&](const CaseFigures& one) { return support_in(one, kind, threshold); };
  if (kind != ClaimKind::up_to) return support(std::ranges::min(verdict.sweep, {}, support));
  if (support(verdict.deciding) == Support::holds) return Support::holds;
  return std::ranges::count(verdict.sweep, Support::open, support) > 0 ? Support::open
                                                                       : Support::fails;
}

// The best of several noisy figures is too high, and the worst too low. So the other end of each
// interval moves out until it holds for all the cases at once (Bonferroni).
void widen_for_selection(std::vector<CaseFigures>& sweep, ClaimKind kind) {
  const auto count =
      std::ranges::count_if(sweep, [](const CaseFigures& one) { return one.measured.has_value(); });
  if (count < 2) return;
  const boost::math::normal normal;
  const double stretch =
      quantile(normal, 0.025 / static_cast<double>(count)) / quantile(normal, 0.025);
  for (CaseFigures& one : sweep) {
    if (!one.measured || !(one.measured->low > 0)) continue;
    double& end = kind == ClaimKind::up_to ? one.measured->low : one.measured->high;
    end = one.measured->value * std::pow(end / one.measured->value, stretch);
  }
}

// The best is that with the highest low end, so that no case wins by its noise.
const CaseFigures& deciding_case(const std::vector<CaseFigures>& sweep, ClaimKind kind) {
  return *std::ranges::max_element(sweep, {}, [&](const CaseFigures& one) {
    if (!one.measured) return std::pair(one.tuned ? 1 : 0, 0.0);
    const bool is_highest = kind == ClaimKind::up_to || kind == ClaimKind::at_most;
    return std::pair(2, is_highest ? one.measured->low : -one.measured->high);
  });
}

std::string unknown_to_us(const Claim& claim) {
  if (!claim.threshold()) return "the source gives no figure";
  if (claim.is_ratio() && !claim.baseline) return "the paper's baseline is unknown";
  return claim.variant ? "" : "the paper's design is unknown";
}

std::string why_open(const ClaimVerdict& verdict) {
  const CaseFigures& open =
      *std::ranges::find(verdict.sweep, Support::open, [&](const CaseFigures& one) {
        return support_in(one, verdict.claim.kind, *verdict.claim.threshold());
      });
  if (!open.measured) return open.reason;
  return fmt::format(
      "in {} the ratio is {}, which may be on either side of 1; --repeat may decide it", open.name,
      interval_text(open.measured));
}

std::string settings_text(const ClaimedCase& wanted) {
  Values chosen;
  for (const Setting& setting : wanted.task.settings)
    chosen[setting.key] = wanted.parameters.at(setting.key);
  return chosen.empty() ? "the defaults" : parameters_text(chosen);
}

CaseFigures figures_for(const Claim& claim, const ClaimedCase& wanted, const Machine& machine,
                        const CaseRecord* record) {
  if (record != nullptr)
    return claim.is_of_a_study() ? study_figures(claim, {*record}, machine.cores)
                                 : figures_in(claim, *record);
  return {.name = wanted.task.name,
          .reason = machine.gpu || claim.is_of_a_study()
                        ? "no case was run with " + settings_text(wanted)
                        : "no GPU: " + machine.no_gpu_reason.value_or("")};
}

// A slope over the sizes is one figure of all the cases.
std::vector<CaseFigures> sweep_of(const Claim& claim, const Machine& machine,
                                  const std::vector<CaseRecord>& cases) {
  const auto is_over = [&](const Port& port) {
    return !port.swept.empty() && without_point(port.name) == claim.variant &&
           port.swept.front().key == claim.over;
  };
  const bool is_one_figure =
      claim.over && std::ranges::none_of(claim.cases.front().task.implementations, is_over);
  std::vector<CaseFigures> sweep;
  for (const ClaimedCase& wanted : claim.cases) {
    const CaseRecord* record = find_case(wanted, cases);
    if (is_one_figure && record == nullptr) return {figures_for(claim, wanted, machine, nullptr)};
    if (!is_one_figure) sweep.push_back(figures_for(claim, wanted, machine, record));
  }
  return is_one_figure ? std::vector{study_figures(claim, cases_of(claim, cases), machine.cores)}
                       : sweep;
}

// A program that is wrong at one size gets no figure at another. One that only ran out of time or
// memory there does.
void withhold_from_wrong_sides(const Claim& claim, const std::vector<CaseRecord>& cases,
                               std::vector<CaseFigures>& sweep) {
  for (const CaseRecord& record : cases) {
    for (const Claim::Text& side : {claim.variant, claim.baseline}) {
      const RunRecord* run = find_run(record, side);
      if (run == nullptr || !any_failed(run->checks)) continue;
      for (CaseFigures& one : sweep) {
        if (one.measured)
          one = {.name = one.name,
                 .reason = fmt::format("{} is wrong at {}", run->impl, record.name)};
      }
    }
  }
}

std::vector<std::string> differences(const Claim& claim, const ClaimedCase& wanted,
                                     const Machine& machine, const CaseRecord& record) {
  std::vector<std::string> found;
  if (claim.hardware && machine.gpu && !is_same_model(*claim.hardware, machine.gpu->name)) {
    found.push_back(fmt::format("GPU: {} there, {} here", *claim.hardware, machine.gpu->name));
  }
  if (claim.cpu && !is_same_model(*claim.cpu, machine.cpu))
    found.push_back(fmt::format("CPU: {} there, {} here", *claim.cpu, machine.cpu));
  if (claim.is_of_a_study()) {
    if (claim.size)
      found.push_back(fmt::format("Size: {} there; {} here", *claim.size, settings_text(wanted)));
    std::ranges::copy(claim.differences, std::back_inserter(found));
    return found;
  }
  found.push_back(fmt::format("Size: {} there; {} here", claim.size.value_or("unknown"),
                              settings_text(wanted)));
  const RunRecord* run = find_run(record, claim.variant ? claim.variant : claim.tuned);
  if (run != nullptr && run->seconds && claim.quantity != Quantity::error_percent) {
    found.push_back(fmt::format(
        "Timing: {} there; resident data, {} here", claim.timing_scope.value_or("unknown"),
        claim.quantity == Quantity::energy_ratio ? "calls back to back" : run->seconds->method));
  }
  if (!claim.hardware) found.emplace_back("GPU: unknown there");
  if (!claim.precision) found.emplace_back("Precision: unknown there");
  if (claim.baseline_cores != 1) {
    found.push_back(fmt::format(
        "CPU cores: {} there, {} here",
        claim.baseline_cores ? std::to_string(*claim.baseline_cores) : "unknown", machine.cores));
  }
  std::ranges::copy(claim.differences, std::back_inserter(found));
  return found;
}

void qualify_holding(ClaimVerdict& verdict) {
  const Claim& claim = verdict.claim;
  const bool is_best_of_several = claim.kind == ClaimKind::up_to && verdict.sweep.size() > 1;
  if (is_best_of_several) verdict.marginal = verdict.deciding.measured->low < claim.threshold();
  for (const CaseFigures& one : verdict.sweep) {
    if (!one.measured || claim.kind == ClaimKind::at_most) continue;
    if (!is_best_of_several && one.measured->value < claim.threshold()) verdict.marginal = true;
    if (claim.most_claimed() && one.measured->low > claim.most_claimed()) verdict.exceeded = true;
  }
}

void rule_when_scaled(ClaimVerdict& verdict) {
  Scaling& scaling = verdict.scaling;
  verdict.scaled = scaling.is_needed ? ScaledRuling::says_little : ScaledRuling::not_needed;
  if (!scaling.factor) return;
  const Support support = support_for(verdict, *scaling.factor * *verdict.claim.threshold());
  if (support == Support::open) {
    scaling = {.reason = "a case that could decide the scaled figure was not measured"};
  } else {
    verdict.scaled = support == Support::holds ? ScaledRuling::holds : ScaledRuling::does_not_hold;
  }
}

}  // namespace

std::string_view name_of(Ruling ruling) {
  return std::array{"reproduced", "not reproduced", "holds here", "does not hold here",
                    "not testable"}[static_cast<std::size_t>(ruling)];
}

std::string_view name_of(ScaledRuling ruling) {
  return std::array{"holds", "does not hold", "says little", "not needed",
                    "not tested"}[static_cast<std::size_t>(ruling)];
}

std::vector<CaseRecord> cases_of(const Claim& claim, const std::vector<CaseRecord>& cases) {
  std::vector<CaseRecord> found;
  for (const ClaimedCase& wanted : claim.cases) {
    if (const CaseRecord* record = find_case(wanted, cases)) found.push_back(*record);
  }
  return found;
}

ClaimVerdict judge_claim(const Claim& claim, const Machine& machine,
                         const std::vector<CaseRecord>& cases, const PublishedPeaks& peaks) {
  ClaimVerdict verdict{.claim = claim, .reason = unknown_to_us(claim)};
  verdict.sweep = sweep_of(claim, machine, cases);
  if (claim.is_of_a_study()) withhold_from_wrong_sides(claim, cases, verdict.sweep);
  widen_for_selection(verdict.sweep, claim.kind);
  const CaseFigures& deciding = deciding_case(verdict.sweep, claim.kind);
  verdict.deciding = deciding;
  const ClaimedCase& wanted = claim.cases[&deciding - verdict.sweep.data()];
  if (const CaseRecord* record = find_case(wanted, cases)) {
    verdict.differences = differences(claim, wanted, machine, *record);
    // Only running a user's program tells where it works.
    if (const RunRecord* baseline = find_side(*record, claim.baseline);
        baseline != nullptr && claim.is_of_a_study())
      verdict.claim.is_over_a_cpu = baseline->processor == Processor::cpu;
  }
  if (!verdict.reason.empty()) return verdict;

  const Support support = support_for(verdict, *claim.threshold());
  if (support == Support::open) {
    verdict.reason = why_open(verdict);
    verdict.lacks_a_run = true;
    return verdict;
  }
  const bool holds = support == Support::holds;
  if (machine.gpu && is_same_model(claim.hardware.value_or(""), machine.gpu->name)) {
    verdict.ruling = holds ? Ruling::reproduced : Ruling::not_reproduced;
  } else {
    verdict.ruling = holds ? Ruling::holds_here : Ruling::does_not_hold_here;
  }
  if (holds) qualify_holding(verdict);
  verdict.scaling = scaling_of(verdict.claim, machine, peaks);
  rule_when_scaled(verdict);
  return verdict;
}

}  // namespace reprise::harness
