#include <fmt/format.h>

#include <cmath>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/orbits.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;
using std::int64_t;

constexpr int64_t default_rays = 101;
constexpr int64_t most_integrals = 2000;
// FP64 follows a ray's impact parameter no better than this.
constexpr double resolution = 1e-13;
// Beyond this angle, in radians, a ray is being dragged round just above the horizon, and its error
// grows as the angle's square.
constexpr double long_way = 25;
// Relatively nearer than this to the critical impact, rays turn at only a few times `least_height`.
constexpr double least_gap_in_throat = 0.005;

double nearest_impact(const Sweep& sweep, double impact) {
  const double range = sweep.last_impact.value_or(sweep.impact) - sweep.impact;
  const double share = range == 0 ? 0 : std::clamp((impact - sweep.impact) / range, 0.0, 1.0);
  return sweep.impact_of(std::llround(share * static_cast<double>(sweep.rays - 1)));
}

std::string text_of(const Deflection& found) {
  if (found.fate == Fate::sky) return fmt::to_string(found.angle);
  return found.fate == Fate::captured ? "captured" : "unfinished";
}

// `expected` gives a ray's deflection.
Check check_angles(const Sweep& sweep, const Evidence& run, const Selection& rays, const char* name,
                   Against against, const Tolerance& tolerance, const auto& expected) {
  const auto got = [&angles = output::deflection.in(run), fates = output::fate(run)](int64_t ray) {
    return Deflection{fates[ray], angles.at(ray).real()};
  };
  const auto [error, worst] = worst_of(rays, [&](int64_t ray) {
    const Deflection wanted = expected(ray);
    return got(ray).fate == wanted.fate ? std::abs(got(ray).angle - wanted.angle) : infinity;
  });
  return check_bound(name, against, error, tolerance,
                     fmt::format("at impact {}, it is {} for {}", sweep.impact_of(worst),
                                 text_of(got(worst)), text_of(expected(worst))));
}

Check compare_angles(const Sweep& sweep, const Pairing& run) {
  return check_angles(
      sweep, run, selection_of(run.units), "each ray",
      run.is_of_a_witness ? Against::witness : Against::reference,
      {2 * sweep.accuracy, 1, "the stated accuracy in radians, of each of the two"},
      [fates = output::fate(run.expected), angles = output::deflection(run.expected)](int64_t ray) {
        return Deflection{fates[ray], angles[ray]};
      });
}

// The integral is closer than the reference. The first and the last ray are always among these.
Verdict judge_angles(const Sweep& sweep, const Evidence& run, std::optional<DType> precision) {
  const Array& angles = output::deflection.in(run);
  const auto fates = output::fate(run);
  const int64_t count = std::min(run.units.size(), most_integrals);
  const auto spread = [&](int64_t i) {
    return run.units[i * (run.units.size() - 1) / std::max<int64_t>(1, count - 1)];
  };
  Verdict verdict{{check_angles(
      sweep, run, {count, spread}, "deflection", Against::oracle,
      {sweep.limit_for(precision), 1,
       "the stated accuracy in radians, against the integral of dphi/dr"},
      [&](int64_t ray) { return deflection_by_quadrature(sweep.metric, sweep.impact_of(ray)); })}};
  verdict.observables["captured"] = {fates[0] == Fate::captured ? 1 : 0};
  verdict.observables["deflection"] = {};
  if (fates[0] == Fate::sky) verdict.observables["deflection"] = {angles.at(0).real()};
  std::vector<std::string> warnings = sweep.idle_settings();
  if (fates[0] == Fate::captured)
    warnings.push_back(
        fmt::format("the ray at impact {} is captured, and has no deflection", sweep.impact));
  add_warnings(verdict.checks[0], warnings);
  return verdict;
}

}  // namespace

Sweep::Sweep(Options options)
    : Options(std::move(options)), capture_radius(innermost_photon_orbit(metric)) {
  fall_back(rays, last_impact ? default_rays : 1);
  require(rays == 1 || last_impact, "a sweep of several rays needs last_impact");
  // The angle diverges as the logarithm of the distance from a critical impact.
  for (const Sense sense : {prograde, retrograde}) {
    const double critical = critical_impact(metric, sense);
    const double nearest = nearest_impact(*this, critical);
    const double gap = std::abs(nearest / critical - 1);
    require(gap >= least_gap_in_throat || !orbits_reach_horizon(metric, sense),
            fmt::format("impact {} is within {}% of the critical {:.4g}, where a ray skims this "
                        "extremal hole's horizon. Move it",
                        nearest, 100 * least_gap_in_throat, critical));
    require(resolution / gap <= accuracy,
            fmt::format("impact {} is too near the critical {:.12g} for a deflection that "
                        "is good to {}. Move it, or raise `accuracy`",
                        nearest, critical, accuracy));
    const bool may_go_long_way = gap < 0.1;
    const double angle =
        may_go_long_way ? deflection_by_quadrature(metric, critical * (1 + gap)).angle : 0;
    sensitivity = std::max(sensitivity, std::max(1.0, std::pow(angle / long_way, 2)) / gap);
  }
  for (const std::string& unused : picture_parameters()) by_name().resolve(unused, {});
}

double Sweep::impact_of(int64_t ray) const {
  if (ray == 0) return impact;
  return std::lerp(impact, last_impact.value_or(impact),
                   static_cast<double>(ray) / static_cast<double>(rays - 1));
}

void Sweep::declare(Problem& problem) const {
  problem.input(input::impacts, {rays}, [this](auto all) {
    for (int64_t ray = 0; double& each : all) each = impact_of(ray++);
  });
  problem.outputs({output::deflection.shaped({rays}), output::fate.shaped({rays})});
  declare_rays(rays, problem);
  problem.check(
      [this](const Evidence& run, Verdict& verdict) { verdict = judge_angles(*this, run, {}); });
  problem.compare(
      [this](const Pairing& run, Verdict& verdict) { verdict.add(compare_angles(*this, run)); });
  problem.port.judge = std::bind_front(judge_angles, std::cref(*this));
  problem.files = [this](const Arrays& /*inputs*/, const Arrays& outputs) -> Problem::Files {
    const Array& angles = output::deflection.in(outputs);
    std::string csv = "impact,deflection\n";
    for (int64_t ray = 0; const std::uint8_t fate : output::fate(outputs)) {
      csv += fmt::format("{},{}\n", impact_of(ray),
                         fate == Fate::sky ? fmt::to_string(angles.at(ray).real()) : "");
      ++ray;
    }
    return {{"deflection.csv", csv}};
  };
}

}  // namespace reprise::harness::geodesic_adapter
