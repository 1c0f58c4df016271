#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "harness/core/report/figures.hpp"
#include "harness/runner/render/claims_text.hpp"
#include "harness/runner/render/sections.hpp"

namespace reprise::harness::render {
namespace {

std::string what_a_study_measured(const Claim& claim, const CaseFigures& figures) {
  const std::string time = scope_name(*claim.scope) + " time";
  const std::string& variant = *claim.variant;
  const std::string baseline = claim.baseline.value_or("");
  switch (claim.quantity) {
    case Quantity::speedup:
      return fmt::format("the {} of {} over that of {}", time, baseline, variant);
    case Quantity::throughput:
      return fmt::format("{} of {}, by its {}", figures.unit, variant, time);
    case Quantity::energy_ratio:
      return fmt::format("the energy of {} over that of {}", baseline, variant);
    case Quantity::error_percent:
      return fmt::format("the largest error of {}, in percent of the largest value", variant);
    case Quantity::exponent:
      return fmt::format("the power of {} that the {} of {} grows with", *claim.over, time,
                         variant);
    case Quantity::speedup_growth: break;
  }
  return fmt::format("the factor by which the speedup of {} over {}, in {}, grows when {} doubles",
                     variant, baseline, time, *claim.over);
}

std::string what_is_measured(const ClaimVerdict& verdict) {
  const Claim& claim = verdict.claim;
  const CaseFigures& figures = verdict.deciding;
  if (claim.is_of_a_study()) {
    return fmt::format(
        "{}{}{}", what_a_study_measured(claim, figures),
        figures.name.find('=') == std::string::npos ? "" : ", at " + figures.name,
        claim.error ? fmt::format(" and a relative error of {:g}", *claim.error) : "");
  }
  const std::string variant = claim.variant.value_or(claim.tuned.value_or(""));
  if (claim.quantity == Quantity::throughput) return fmt::format("{} of {}", figures.unit, variant);
  if (claim.quantity == Quantity::error_percent) return "error_percent of " + variant;
  return fmt::format("the {} of {}{}{} over that of {}",
                     claim.quantity == Quantity::speedup ? "time" : "energy",
                     (figures.measured ? figures.measured : figures.tuned)->baseline,
                     claim.measured_against() == fastest_cpu ? " (the fastest CPU code)" : "",
                     claim.baseline_cores == 1 ? "" : " on all cores", variant);
}

std::string sweep_note(const ClaimVerdict& verdict) {
  std::vector<std::string> parts;
  parts.reserve(verdict.sweep.size());
  for (const CaseFigures& one : verdict.sweep) {
    parts.push_back(one.name + " " +
                    (one.measured ? brief_text(verdict.claim, one.measured) : "not measured"));
  }
  return fmt::format("The {} of these counts: {}.",
                     verdict.claim.kind == ClaimKind::up_to ? "best" : "worst",
                     fmt::join(parts, ", "));
}

std::string fairer_note(const CaseFigures& figures) {
  const std::optional<Ratio>& serial = figures.fairer.over_reference;
  const std::optional<Ratio>& all_cores = figures.fairer.over_all_cores;
  std::vector<std::string> parts;
  if (serial && serial->baseline != figures.measured->baseline) {
    parts.push_back(fmt::format("{}x (tuned {}x) over the fastest serial code, {}",
                                ratio_text(serial), ratio_text(figures.fairer_tuned.over_reference),
                                serial->baseline));
  }
  if (all_cores) {
    parts.push_back(fmt::format("{}x (tuned {}x) over all cores", ratio_text(all_cores),
                                ratio_text(figures.fairer_tuned.over_all_cores)));
  }
  return parts.empty() ? ""
                       : fmt::format("One core flatters: it is {}.", fmt::join(parts, ", and "));
}

std::string scaling_note(const ClaimVerdict& verdict) {
  const Scaling& scaling = verdict.scaling;
  if (scaling.factor) {
    return fmt::format("Scaled by {} times, it {}: {}.", rounded(*scaling.factor),
                       name_of(verdict.scaled), scaling.reason);
  }
  return fmt::format("{}: {}.", scaling.is_needed ? "The verdict says little" : "Nothing is scaled",
                     scaling.reason);
}

std::vector<std::string> notes_on_verdict(const ClaimVerdict& verdict) {
  const Claim& claim = verdict.claim;
  const bool is_ours = !claim.is_of_a_study();
  std::vector<std::string> notes;
  if (is_ours || claim.statement != claim.name || claim.source != "no source given")
    notes.push_back(fmt::format("{} [{}].", claim.statement, claim.source));
  if (claim.reading)
    notes.push_back(fmt::format("The figure is {}: {}.", whose_reading(claim), *claim.reading));
  if (!verdict.reason.empty()) {
    notes.push_back(fmt::format("Not testable: {}.", verdict.reason));
    return notes;
  }
  if (claim.figure && claim.digits && claim.quantity != Quantity::throughput) {
    notes.push_back(fmt::format("To its printed digits, {} will do.",
                                claimed_number(claim, *claim.threshold())));
  }
  if (verdict.marginal)
    notes.push_back(
        fmt::format("Marginal: only a part of {} interval reaches it.", is_ours ? "our" : "the"));
  if (verdict.exceeded)
    notes.push_back(fmt::format("{} more than was claimed, which is no fault.",
                                is_ours ? "We measure" : "It is"));
  if (is_scaled(verdict)) notes.push_back(scaling_note(verdict));
  return notes;
}

std::vector<std::string> notes_on(const ClaimVerdict& verdict, const ClaimVerdict* alike,
                                  const ClaimVerdict* previous) {
  const Claim& claim = verdict.claim;
  std::vector<std::string> notes = notes_on_verdict(verdict);
  if (alike != nullptr) {
    notes.push_back(fmt::format(
        "Like for like it is {} in the source and {} here: see {}.", published_text(alike->claim),
        measured_text(alike->claim, alike->deciding.measured), alike->claim.name));
  }
  if (!verdict.deciding.measured && !verdict.deciding.tuned) return notes;
  notes.push_back(fmt::format("Measured: {}.", what_is_measured(verdict)));
  if (claim.stand_in) notes.back() += fmt::format(" Stand-in: {}.", *claim.stand_in);
  if (verdict.sweep.size() > 1) notes.push_back(sweep_note(verdict));
  if (const std::string note = fairer_note(verdict.deciding); !note.empty()) notes.push_back(note);
  for (const std::string& remark : verdict.deciding.remarks) notes.push_back(remark + ".");
  if (verdict.differences.empty() && claim.is_of_a_study()) return notes;
  const bool as_before = previous != nullptr && previous->differences == verdict.differences;
  notes.push_back(as_before ? fmt::format("The set-up differs as for {}.", previous->claim.name)
                            : fmt::format("{}.", fmt::join(verdict.differences, ". ")));
  return notes;
}

// The fairer claim's figure; or, for a claim over one core, the same design's over all cores.
std::string like_for_like_text(const ClaimVerdict& verdict, const ClaimVerdict* alike) {
  if (alike != nullptr) return brief_text(alike->claim, alike->deciding.measured);
  const auto& all_cores = verdict.deciding.fairer.over_all_cores;
  return all_cores ? ratio_text(all_cores) + "x all cores" : "";
}

std::string design_text(const ClaimVerdict& verdict) {
  const std::optional<Ratio>& figure = verdict.deciding.measured;
  if (!figure || verdict.claim.kind != ClaimKind::range || verdict.sweep.size() == 1)
    return measured_text(verdict.claim, figure);
  const Interval spread = spread_of(verdict);
  return brief_text(verdict.claim,
                    Ratio{.value = spread.low, .extrapolated = figure->extrapolated}) +
         " to " + brief_text(verdict.claim, Ratio{spread.high});
}

Row row_of(const ClaimVerdict& verdict, const std::vector<ClaimVerdict>& all) {
  const Claim& claim = verdict.claim;
  const auto found = std::ranges::find_if(all, [&](const ClaimVerdict& other) {
    return other.claim.workload == claim.workload && other.claim.name == claim.like_for_like;
  });
  const ClaimVerdict* alike = found == all.end() ? nullptr : &*found;
  std::vector<std::string> notes =
      notes_on(verdict, alike, &verdict == all.data() ? nullptr : &verdict - 1);
  if (claim.is_of_a_study()) {
    return {.cells = {{claim.name},
                      verdict_cell(verdict),
                      {scope_text(claim)},
                      {claimed_text(claim)},
                      {design_text(verdict)}},
            .notes = notes};
  }
  return {.cells = {{claim.label()},
                    verdict_cell(verdict),
                    scaled_cell(verdict),
                    {claimed_text(claim)},
                    {design_text(verdict)},
                    {like_for_like_text(verdict, alike)},
                    {brief_text(claim, verdict.deciding.tuned)}},
          .notes = notes};
}

template <class Kind>
std::string counts_text(const std::map<Kind, int>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [ruling, count] : counts)
    parts.push_back(fmt::format("{}: {}", name_of(ruling), count));
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace

Paragraph claims_summary(const std::vector<ClaimVerdict>& verdicts) {
  std::map<Ruling, int> raw;
  std::map<ScaledRuling, int> scaled;
  for (const ClaimVerdict& verdict : verdicts) {
    ++raw[verdict.ruling];
    if (is_scaled(verdict)) ++scaled[verdict.scaled];
  }
  if (scaled.empty() && !verdicts.empty() && verdicts.front().claim.is_of_a_study())
    return {fmt::format("Verdicts: {}.", counts_text(raw))};
  return {fmt::format(
      "Verdicts: {}. {}.", counts_text(raw),
      scaled.empty() ? "Note: no claim was tested" : "Scaled by peaks: " + counts_text(scaled))};
}

Table claims_table(const std::vector<ClaimVerdict>& verdicts) {
  Table table{.columns = {"claim", "verdict", "scaled by peaks", "published", "paper's design",
                          "like for like", "tuned"},
              .text_columns = 3,
              .long_notes = true};
  if (!verdicts.empty() && verdicts.front().claim.is_of_a_study()) {
    table.columns = {"claim", "verdict", "scope", "claimed", "measured"};
    table.open_notes = table.may_stack = true;
  }
  for (const ClaimVerdict& verdict : verdicts) table.rows.push_back(row_of(verdict, verdicts));
  return table;
}

Section claims_section(const std::vector<ClaimVerdict>& verdicts) {
  return {"Claims",
          {Paragraph{"The verdict is on our version of the paper's design, and holds if its 95% "
                     "interval reaches the published figure, as the source words and rounds it. "
                     "Beside it is the verdict on that figure times the ratio of the two machines' "
                     "peaks. Our tuned kernel has no say. ~ marks an extrapolated CPU time."},
           claims_table(verdicts), claims_summary(verdicts)}};
}

}  // namespace reprise::harness::render
