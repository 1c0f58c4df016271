#include "harness/runner/claims/claims.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/cases/selection.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_claims_bytes = 1 << 20;

void choose_case(Claim& claim, const std::string& name, const Workload& workload) {
  claim.task = select_cases({.suite = "full", .cases = {name}}, Workloads(workload)).front();
  claim.parameters = PreparedCase(Workloads(workload), claim.task).blank_record().params;
  const auto ours = std::ranges::find_if(workload.implementations, [](const Implementation& one) {
    return one.role == Role::gpu && !one.from_paper;
  });
  if (ours != workload.implementations.end()) claim.tuned = ours->name;
  claim.task.impls.clear();
  for (const Claim::Text& impl : {claim.variant, claim.measured_against(), claim.tuned}) {
    if (impl) claim.task.impls.push_back(*impl);
  }
}

Claim read_claim(const Json& entry, const Workload& workload) {
  Fields fields =
      fields_of(entry, {"name", "statement", "source", "quantity", "figure", "variant", "baseline",
                        "shown_against", "baseline_cores", "stand_in", "case", "size", "precision",
                        "hardware", "timing_scope", "like_for_like", "differences"});
  const auto text = [&](const char* key) {
    return fields.contains(key) ? Claim::Text(required_text(fields, key)) : std::nullopt;
  };
  const auto impl = [&](const char* key) -> Claim::Text {
    const std::vector<std::string> names = names_of(workload.implementations);
    if (!text(key)) return std::nullopt;
    return names[index_of_name("implementation", *text(key), names)];
  };
  Claim claim{.workload = workload.name,
              .name = required_text(fields, "name"),
              .statement = required_text(fields, "statement"),
              .source = required_text(fields, "source"),
              .quantity = static_cast<Quantity>(
                  index_of_name("quantity", required_text(fields, "quantity"), quantity_names)),
              .variant = impl("variant"),
              .baseline = impl("baseline"),
              .shown_against = impl("shown_against"),
              .stand_in = text("stand_in"),
              .size = text("size"),
              .precision = text("precision"),
              .hardware = text("hardware"),
              .timing_scope = text("timing_scope"),
              .like_for_like = text("like_for_like")};
  if (const auto figure = text("figure")) {
    claim.figure =
        std::get<double>(parse_value(real_parameter("figure", "", 1e-30, 1e30, ""), *figure));
  }
  if (const auto cores = text("baseline_cores")) {
    claim.baseline_cores = static_cast<int>(std::get<std::int64_t>(
        parse_value(integer_parameter("baseline_cores", "", 1, 1e6, ""), *cores)));
  }
  for (const Json& difference : fields["differences"]) {
    claim.differences.push_back(scalar_text("differences", difference));
  }
  choose_case(claim, required_text(fields, "case"), workload);
  return claim;
}

}  // namespace

std::vector<Claim> read_claims(const Workload& workload) {
  const Path path = workload.datasets / "claims.json";
  if (!std::filesystem::exists(path)) return {};
  const Json json = read_json(path, max_claims_bytes);
  std::vector<Claim> claims;
  std::string place = path.string();
  try {
    Fields file = fields_of(json, {"description", "claims"});
    if (!file["claims"].is_array()) throw InputError("\"claims\" must be a list");
    for (const Json& entry : file["claims"]) {
      place = fmt::format("{}, claim {}", path.string(), claims.size() + 1);
      claims.push_back(read_claim(entry, workload));
    }
    const std::vector<std::string> names = names_of(claims);
    for (Claim& claim : claims) {
      place = fmt::format("{}, claim '{}'", path.string(), claim.name);
      if (std::ranges::count(names, claim.name) > 1) throw InputError("it appears twice");
      if (!claim.like_for_like) continue;
      claim.like_for_like = names[index_of_name("claim", *claim.like_for_like, names)];
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", place, error.what()));
  }
  return claims;
}

std::vector<Case> cases_needed(const std::vector<Claim>& claims) {
  std::vector<Case> cases;
  for (const Claim& claim : claims) {
    auto known = std::ranges::find_if(cases, [&](const Case& task) {
      return task.workload == claim.task.workload && task.name == claim.task.name;
    });
    if (known == cases.end()) known = cases.insert(known, claim.task);
    for (const std::string& impl : claim.task.impls) {
      if (std::ranges::count(known->impls, impl) == 0) known->impls.push_back(impl);
    }
  }
  return cases;
}

}  // namespace reprise::harness
