#include "harness/runner/render/claims_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/report/figures.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness::render {

bool is_scaled(const ClaimVerdict& verdict) {
  return verdict.scaled != ScaledRuling::not_tested &&
         (!verdict.claim.is_of_a_study() || verdict.claim.hardware);
}

const char* whose_reading(const Claim& claim) {
  return claim.is_of_a_study() ? "the study's reading" : "our reading";
}

std::string scope_text(const Claim& claim) {
  if (!claim.scope || claim.quantity == Quantity::error_percent ||
      claim.quantity == Quantity::energy_ratio)
    return "-";
  return scope_name(*claim.scope) +
         (claim.error ? fmt::format(", at error {:g}", *claim.error) : "");
}

// A verdict can turn on the fourth digit.
std::string claimed_number(const Claim& claim, double figure) {
  if (claim.quantity == Quantity::throughput) return format_quantity(figure, "/s");
  if (claim.quantity == Quantity::exponent) return fmt::format("{}^{:.5g}", *claim.over, figure);
  if (claim.quantity == Quantity::speedup_growth)
    return fmt::format("{:.5g}x per doubling", figure);
  return fmt::format("{:.5g}{}", figure, claim.is_ratio() ? "x" : "%");
}

std::string published_text(const Claim& claim) {
  if (claim.kind == ClaimKind::faster_than) {
    if (claim.quantity == Quantity::speedup_growth) return "scales better";
    return claim.quantity == Quantity::speedup ? "faster" : "less energy";
  }
  if (!claim.figure) return "unknown";
  std::string text = claimed_number(claim, *claim.figure);
  if (claim.figure_to) return text + " to " + claimed_number(claim, *claim.figure_to);
  std::string kind = claim_kind_names[static_cast<std::size_t>(claim.kind)];
  std::ranges::replace(kind, '_', ' ');
  return kind + " " + text;
}

std::string claimed_text(const Claim& claim) {
  return published_text(claim) + (claim.reading ? fmt::format(" ({})", whose_reading(claim)) : "");
}

std::string measured_text(const Claim& claim, const std::optional<Ratio>& figure) {
  if (!figure) return "-";
  // Its ends may be negative, so no dash stands between them.
  if (claim.quantity == Quantity::exponent)
    return fmt::format("{} ({:.2f} to {:.2f})", brief_text(claim, figure), figure->low,
                       figure->high);
  if (claim.quantity != Quantity::throughput)
    return interval_text(figure, claim.is_ratio() ? "x" : "%");
  return fmt::format("{} +-{:.2g}%", brief_text(claim, figure),
                     50 * (figure->high - figure->low) / figure->value);
}

std::string brief_text(const Claim& claim, const std::optional<Ratio>& figure) {
  if (!figure) return "-";
  if (claim.quantity == Quantity::exponent)
    return fmt::format("{}^{:.2f}", *claim.over, figure->value);
  const std::string mark = figure->extrapolated ? "~" : "";
  if (claim.quantity == Quantity::throughput) return mark + format_quantity(figure->value, "/s");
  return mark + rounded(figure->value) + (claim.is_ratio() ? "x" : "%");
}

Interval spread_of(const ClaimVerdict& verdict) {
  const double value = verdict.deciding.measured.value().value;
  Interval spread{value, value, value};
  for (const CaseFigures& one : verdict.sweep) {
    if (!one.measured) continue;
    spread.low = std::min(spread.low, one.measured->value);
    spread.high = std::max(spread.high, one.measured->value);
  }
  return spread;
}

Cell verdict_cell(const ClaimVerdict& verdict) {
  const bool is_unchecked = verdict.claim.is_unchecked;
  return {fmt::format("{}{}{}", name_of(verdict.ruling), verdict.marginal ? " (marginal)" : "",
                      is_unchecked ? "; no output was checked" : ""),
          verdict.held() && !is_unchecked ? Tone::good
          : verdict.refuted()             ? Tone::bad
                                          : Tone::unsure};
}

Cell scaled_cell(const ClaimVerdict& verdict) {
  if (!is_scaled(verdict)) return {"-"};
  const std::string name(name_of(verdict.scaled));
  const std::optional<double> figure = verdict.scaled_figure();
  if (!figure) return {name, verdict.scaling.is_needed ? Tone::unsure : Tone::plain};
  return {fmt::format("{} ({}{})", name, brief_text(verdict.claim, Ratio{*figure}),
                      verdict.scaling.gpus_only ? ", GPUs only" : ""),
          verdict.scaled == ScaledRuling::holds ? Tone::good : Tone::bad};
}

std::string verdict_sentence(const ClaimVerdict& verdict) {
  const Claim& claim = verdict.claim;
  std::string start = fmt::format(
      "{}: claimed {}, measured {}", verdict_cell(verdict).text, claimed_text(claim),
      verdict.deciding.measured ? measured_text(claim, verdict.deciding.measured) : "nothing");
  if (const std::string scope = scope_text(claim); scope != "-") start += "; scope: " + scope;
  if (!verdict.reason.empty()) return fmt::format("{}; {}", start, verdict.reason);
  if (!is_scaled(verdict)) return start;
  return fmt::format("{}; scaled by peaks: {}", start, scaled_cell(verdict).text);
}

}  // namespace reprise::harness::render
