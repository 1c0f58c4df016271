#include "harness/runner/claims/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "harness/core/support/within.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/cases/selection.hpp"
#include "harness/runner/claims/peaks.hpp"
#include "harness/runner/claims/reading.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_claims_bytes = 1 << 20;
constexpr int max_figure_digits = 15;

double decade_of(double value) {
  return std::pow(10, std::floor(std::log10(value) + 1e-12));
}

double last_digit_of(double figure, int digits) {
  return decade_of(figure) * std::pow(10, 1 - digits);
}

// Zeros at the end do not count.
int significant_digits(double figure) {
  int digits = 1;
  while (digits < max_figure_digits &&
         std::stod(fmt::format("{:.{}e}", figure, digits - 1)) != figure)
    ++digits;
  return digits;
}

double least_that_rounds_to(double figure, int digits) {
  // Just under a power of ten, the last digit is worth a tenth as much.
  return figure - last_digit_of(figure * (1 - 1e-9), digits) / 2;
}

double most_that_rounds_to(double figure, int digits) {
  return figure + last_digit_of(figure, digits) / 2;
}

std::optional<int> optional_count(const Fields& fields, const char* key, int most) {
  if (!fields.contains(key)) return std::nullopt;
  return static_cast<int>(std::get<std::int64_t>(
      parse_value(integer_parameter(key, "", 1, most, ""), required_text(fields, key))));
}

void read_figure(Claim& claim, const Fields& fields) {
  const bool is_error = claim.quantity == Quantity::error_percent;
  const bool is_exponent = claim.quantity == Quantity::exponent;
  claim.kind = static_cast<ClaimKind>(index_of_name(
      "kind",
      optional_text(fields, "kind").value_or(is_error || is_exponent ? "at_most" : "at_least"),
      claim_kind_names));
  claim.figure = optional_figure(fields, "figure");
  claim.figure_to = optional_figure(fields, "figure_to");
  claim.digits = optional_count(fields, "digits", max_figure_digits);
  if (claim.kind == ClaimKind::about && claim.figure && !claim.digits)
    claim.digits = significant_digits(*claim.figure);

  if (is_exponent && claim.kind != ClaimKind::at_most && claim.kind != ClaimKind::at_least)
    throw InputError(
        "an exponent is at_most or at_least its figure; \"digits\" allows for rounding");
  if (!is_exponent && is_error != (claim.kind == ClaimKind::at_most))
    throw InputError("the kind at_most and the quantity error_percent go together");
  if (claim.kind == ClaimKind::faster_than && (claim.figure || !claim.is_ratio()))
    throw InputError("the kind faster_than is for a ratio with no \"figure\"");
  if (claim.kind != ClaimKind::range && claim.figure_to)
    throw InputError("\"figure_to\" is for the kind range");
  if (claim.kind == ClaimKind::range && !(claim.figure && claim.figure < claim.figure_to))
    throw InputError(R"(a range needs a "figure" and a larger "figure_to")");
}

void read_implementations(Claim& claim, const Fields& fields, const Workload& workload) {
  std::vector<std::string> names = names_of(workload.implementations);
  const auto named = [&](const char* key) -> Claim::Text {
    if (!fields.contains(key)) return std::nullopt;
    return names[index_of_name("implementation", required_text(fields, key), names)];
  };
  claim.variant = named("variant");
  names.emplace_back(fastest_cpu);
  claim.baseline = named("baseline");
  claim.shown_against = named("shown_against");
  claim.is_over_a_cpu = claim.measured_against() == fastest_cpu;
  for (const Implementation& one : workload.implementations) {
    if (!claim.tuned && one.role == Role::gpu && !one.from_paper) claim.tuned = one.name;
    if (one.name == claim.measured_against()) claim.is_over_a_cpu = one.processor == Processor::cpu;
  }
}

ClaimedCase claimed_case(const Claim& claim, Case task, const Workload& workload) {
  const PreparedCase prepared(Workloads(workload), task);
  task.impls.clear();
  for (const Claim::Text& impl : {claim.variant, claim.measured_against(), claim.tuned}) {
    if (impl && impl != fastest_cpu) task.impls.push_back(*impl);
  }
  if (claim.measured_against() == fastest_cpu) {
    for (const Implementation& one : workload.implementations) {
      if (one.processor == Processor::cpu && prepared.problem().plan(one).unsupported.empty())
        task.impls.push_back(one.name);
    }
  }
  return {task, prepared.blank_record().params};
}

void read_claimed_cases(Claim& claim, const Fields& fields, const Workload& workload) {
  std::vector<std::string> names;
  if (!fields.contains("cases")) {
    names.push_back(required_text(fields, "case"));
  } else if (const Json& list = fields.at("cases");
             list.is_array() && !list.empty() && !fields.contains("case")) {
    for (const Json& name : list) names.push_back(scalar_text("cases", name));
  } else {
    throw InputError(R"("cases" must be a list of names, in the place of "case")");
  }
  std::vector<Case> tasks = select_cases({.suite = "full", .cases = names}, Workloads(workload));
  if (fields.contains("case")) tasks.resize(1);
  for (const Case& task : tasks) claim.cases.push_back(claimed_case(claim, task, workload));
}

Claim read_claim(const Json& entry, const Workload& workload) {
  Fields fields = claim_fields(entry, {"shown_against"});
  Claim claim = read_wording(fields, workload.name);
  if (claim.is_a_slope()) throw InputError("only a study can claim that quantity");
  read_implementations(claim, fields, workload);
  read_claimed_cases(claim, fields, workload);
  return claim;
}

}  // namespace

Claim::Text optional_text(const Fields& fields, const char* key) {
  return fields.contains(key) ? Claim::Text(required_text(fields, key)) : std::nullopt;
}

std::optional<double> optional_figure(const Fields& fields, const char* key) {
  if (!fields.contains(key)) return std::nullopt;
  return std::get<double>(
      parse_value(real_parameter(key, "", 1e-30, 1e30, ""), required_text(fields, key)));
}

Fields claim_fields(const Json& entry, std::vector<std::string> keys) {
  keys.insert(keys.end(), {"name",         "statement",      "source",     "quantity", "kind",
                           "figure",       "figure_to",      "digits",     "reading",  "variant",
                           "baseline",     "baseline_cores", "stand_in",   "case",     "cases",
                           "size",         "precision",      "hardware",   "cpu",      "bound_by",
                           "timing_scope", "like_for_like",  "differences"});
  return fields_of(entry, keys);
}

Claim read_wording(Fields& fields, const std::string& workload) {
  Claim claim{.workload = workload,
              .name = required_text(fields, "name"),
              .statement = required_text(fields, "statement"),
              .source = required_text(fields, "source"),
              .quantity = static_cast<Quantity>(
                  index_of_name("quantity", required_text(fields, "quantity"), quantity_names)),
              .reading = optional_text(fields, "reading"),
              .stand_in = optional_text(fields, "stand_in"),
              .size = optional_text(fields, "size"),
              .precision = optional_text(fields, "precision"),
              .hardware = optional_text(fields, "hardware"),
              .cpu = optional_text(fields, "cpu"),
              .timing_scope = optional_text(fields, "timing_scope"),
              .like_for_like = optional_text(fields, "like_for_like")};
  if (const auto resource = optional_text(fields, "bound_by"))
    claim.bound_by = gpu_peak_names[index_of_name("resource", *resource, gpu_peak_names)];
  read_figure(claim, fields);
  claim.baseline_cores =
      optional_text(fields, "baseline_cores") == "all"
          ? std::nullopt
          : std::optional(optional_count(fields, "baseline_cores", 1000000).value_or(1));
  for (const Json& difference : fields["differences"]) {
    claim.differences.push_back(scalar_text("differences", difference));
  }
  return claim;
}

std::vector<Claim> read_list(const Json& entries, const std::string& file,
                             const std::function<Claim(const Json&)>& read) {
  std::vector<Claim> claims;
  std::string place = file;
  within(place, [&] {
    if (!entries.is_array()) throw InputError("\"claims\" must be a list");
    for (const Json& entry : entries) {
      place = fmt::format("{}, claim {}", file, claims.size() + 1);
      claims.push_back(read(entry));
    }
    const std::vector<std::string> names = names_of(claims);
    for (Claim& claim : claims) {
      place = fmt::format("{}, claim '{}'", file, claim.name);
      if (std::ranges::count(names, claim.name) > 1) throw InputError("it appears twice");
      if (!claim.like_for_like) continue;
      claim.like_for_like = names[index_of_name("claim", *claim.like_for_like, names)];
    }
  });
  return claims;
}

std::optional<double> Claim::threshold() const {
  if (kind == ClaimKind::faster_than) return 1;
  if (!figure || !digits) return figure;
  return (kind == ClaimKind::at_most ? most_that_rounds_to : least_that_rounds_to)(*figure,
                                                                                   *digits);
}

std::optional<double> Claim::most_claimed() const {
  if (!figure || kind == ClaimKind::at_least || kind == ClaimKind::at_most) return std::nullopt;
  const double top = figure_to.value_or(*figure);
  return digits ? most_that_rounds_to(top, *digits) : top;
}

std::vector<Claim> read_claims(const Workload& workload) {
  const Path path = workload.datasets / "claims.json";
  if (!std::filesystem::exists(path)) return {};
  const Json json = read_json(path, max_claims_bytes);
  Fields file = within(path, [&] { return fields_of(json, {"description", "claims"}); });
  return read_list(file["claims"], path,
                   [&](const Json& entry) { return read_claim(entry, workload); });
}

std::vector<Case> cases_needed(const std::vector<Claim>& claims) {
  std::vector<Case> cases;
  for (const Claim& claim : claims) {
    for (const auto& [wanted, parameters] : claim.cases) {
      auto known =
          std::ranges::find(cases, std::pair(wanted.workload, wanted.name),
                            [](const Case& task) { return std::pair(task.workload, task.name); });
      if (known == cases.end()) known = cases.insert(known, wanted);
      for (const std::string& impl : wanted.impls) {
        if (std::ranges::count(known->impls, impl) == 0) known->impls.push_back(impl);
      }
    }
  }
  return cases;
}

}  // namespace reprise::harness
