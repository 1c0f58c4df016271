#include "harness/core/support/json_output.hpp"
#include "harness/runner/render/claims_text.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/study_parts.hpp"

namespace reprise::harness::render {
namespace {

Json claimed_figure_json(const std::optional<Ratio>& figure) {
  if (!figure) return nullptr;
  return {{"value", figure->value},
          {"low", figure->low},
          {"high", figure->high},
          {"extrapolated", figure->extrapolated}};
}

Json scaled_json(const ClaimVerdict& verdict) {
  if (!is_scaled(verdict)) return nullptr;
  return {{"verdict", name_of(verdict.scaled)},     {"factor", verdict.scaling.factor},
          {"published", verdict.scaled_figure()},   {"bound_by", verdict.claim.bound_by},
          {"gpus_only", verdict.scaling.gpus_only}, {"reason", verdict.scaling.reason}};
}

Json verdict_json(const ClaimVerdict& verdict) {
  const Claim& claim = verdict.claim;
  const CaseFigures& deciding = verdict.deciding;
  Json sweep = Json::array();
  for (const CaseFigures& one : verdict.sweep) {
    sweep.push_back({{"case", one.name},
                     {"measured", claimed_figure_json(one.measured)},
                     {"reason", text_or_null(one.reason)}});
  }
  const bool names_baseline = claim.is_ratio() && deciding.measured;
  return {{"workload", claim.workload},
          {"name", claim.name},
          {"statement", claim.statement},
          {"source", claim.source},
          {"quantity", quantity_names[static_cast<std::size_t>(claim.quantity)]},
          {"kind", claim_kind_names[static_cast<std::size_t>(claim.kind)]},
          {"published", claim.reading ? std::nullopt : claim.figure},
          {"published_to", claim.reading ? std::nullopt : claim.figure_to},
          {"reading", claim.reading},
          {"threshold", claim.threshold()},
          {"hardware", claim.hardware},
          {"verdict", name_of(verdict.ruling)},
          {"marginal", verdict.marginal},
          {"exceeded", verdict.exceeded},
          {"reason", text_or_null(verdict.reason)},
          {"scaled", scaled_json(verdict)},
          {"variant", claim.variant},
          {"baseline",
           names_baseline ? Claim::Text(deciding.measured->baseline) : claim.measured_against()},
          {"stand_in", claim.stand_in},
          {"case", deciding.name},
          {"measured", claimed_figure_json(deciding.measured)},
          {"tuned", claimed_figure_json(deciding.tuned)},
          {"cases", sweep},
          {"like_for_like", claim.like_for_like},
          {"differences", verdict.differences}};
}

Json studys_verdict_json(const ClaimVerdict& verdict, const Trial& trial) {
  const Claim& claim = verdict.claim;
  Json by_scope = Json::object();
  for (const auto& [scope, figure] : verdict.deciding.by_scope)
    by_scope[scope_name(scope)] = claimed_figure_json(figure);
  Json json = verdict_json(verdict);
  json.erase("tuned");
  json.update({{"machine", trial.name},
               {"scope", scope_name(*claim.scope)},
               {"error", claim.error},
               {"over", claim.over},
               {"unit", text_or_null(verdict.deciding.unit)},
               {"outputs_checked", !claim.is_unchecked},
               {"by_scope", by_scope},
               {"remarks", verdict.deciding.remarks}});
  return json;
}

}  // namespace

std::string to_json_text(const Study& study) {
  Json machines = Json::array();
  Json claims = Json::array();
  for (const Trial& trial : study.trials) {
    const Collection& collection = trial.collection;
    machines.push_back(
        {{"name", trial.name},
         {"hardware", hardware_of(collection.machine())},
         {"cores", collection.machine().cores},
         {"reports", std::vector<std::string>(collection.paths.begin(), collection.paths.end())},
         {"failed", failed_in(trial)},
         {"inconclusive", trial.doubts}});
    for (const ClaimVerdict& verdict : trial.verdicts)
      claims.push_back(studys_verdict_json(verdict, trial));
  }
  return file_text({{"schema", "reprise.verdicts/1"},
                    {"study", study.name},
                    {"machines", machines},
                    {"machines_differ", differences_between(study.trials)},
                    {"claims", claims}});
}

std::string to_json_text(const std::vector<ClaimVerdict>& verdicts) {
  Json claims = Json::array();
  for (const ClaimVerdict& verdict : verdicts) claims.push_back(verdict_json(verdict));
  return file_text({{"schema", "reprise.verdicts/1"}, {"claims", claims}});
}

}  // namespace reprise::harness::render
