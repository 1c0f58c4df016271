#include <fmt/format.h>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/geodesic/problems.hpp"
#include "reference/geodesic/orbits.hpp"
#include "reference/geodesic/tracer.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;
using std::int64_t;

constexpr int64_t default_rays = 101;
constexpr int64_t most_integrals = 2000;
// FP64 follows a ray's impact parameter no better than this.
constexpr double resolution = 1e-13;

// Evenly spaced impact parameters.
struct Sweep {
  explicit Sweep(const Options& options)
      : first(options.real("impact")),
        last(options.has("last_impact") ? options.real("last_impact") : first),
        rays(options.has("rays")          ? options.integer("rays")
             : options.has("last_impact") ? default_rays
                                          : 1) {
    options.require(rays == 1 || options.has("last_impact"), {},
                    "a sweep of several rays needs last_impact");
  }

  double at(int64_t ray) const {
    return ray == 0
               ? first
               : std::lerp(first, last, static_cast<double>(ray) / static_cast<double>(rays - 1));
  }

  double nearest_to(double impact) const {
    if (first == last) return first;
    return at(std::llround(std::clamp((impact - first) / (last - first), 0.0, 1.0) *
                           static_cast<double>(rays - 1)));
  }

  double first, last;
  int64_t rays;
};

// The angle diverges as the logarithm of the distance from a critical impact.
double sensitivity(const Options& options, const Metric& metric, const Sweep& sweep) {
  double most = 1;
  for (const Sense sense : {prograde, retrograde}) {
    const double critical = critical_impact(metric, sense);
    const double impact = sweep.nearest_to(critical);
    most = std::max(most, 1 / std::abs(impact / critical - 1));
    options.require(most * resolution <= options.real("accuracy"), {},
                    fmt::format("impact {} is too near the critical {:.12g} for a deflection that "
                                "is good to {}. Move it, or raise `accuracy`",
                                impact, critical, options.real("accuracy")));
  }
  return most;
}

class Deflecting : public Problem {
 public:
  explicit Deflecting(const Request& request)
      : metric_(request.metric),
        sweep_(request.options),
        accuracy_(request.options, sensitivity(request.options, metric_, sweep_)),
        capture_radius_(innermost_photon_orbit(metric_)),
        warnings_(idle_settings(request.options)) {}

  int64_t rays() const { return sweep_.rays; }

  Specs input_specs() const override { return {{"impacts", {DType::f64, {rays()}}}}; }
  Arrays make_inputs() override {
    const Array impacts(input_specs().at("impacts"));
    for (int64_t ray = 0; double& impact : impacts.values<double>()) impact = sweep_.at(ray++);
    return {{"impacts", impacts}};
  }
  Division division() const override { return {Division::Kind::units, rays(), "rays"}; }

  Plan plan(const Implementation& implementation) const override {
    if (const auto refused = refusal(implementation, metric_)) return *refused;
    const Integrator integrator = accuracy_.of_implementation(implementation.name, metric_);
    Plan plan{.outputs = {{"deflection", {DType::f64, {rays()}}}, {"fate", {DType::u8, {rays()}}}},
              .repeatable = true};
    plan.work = {
        static_cast<double>(rays()), "rays/s", {{resource::write, total_bytes(plan.outputs)}}};
    plan.set_up = [this, integrator,
                   processor = implementation.processor](const Bindings& bindings) {
      return make_runner([=, this] {
        if (processor == Processor::cpu) return deflect_serially(integrator, bindings);
        if constexpr (built_with_cuda)
          deflect_on_gpu(metric_, integrator, capture_radius_, bindings);
      });
    };
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override { return judge_port(evidence, {}); }

  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    const Array angles = evidence.outputs.at("deflection").converted(DType::f64);
    const auto fates = evidence.outputs.at("fate").values<std::uint8_t>();
    const Units& units = evidence.units;
    const int64_t count = std::min(units.size(), most_integrals);
    double worst = 0;
    std::string where;
    for (int64_t i = 0; i < count && worst < infinity; ++i) {
      const int64_t ray = units[i * (units.size() - 1) / std::max<int64_t>(1, count - 1)];
      const Deflection exact = deflection_by_quadrature(metric_, sweep_.at(ray));
      const double angle = angles.values<double>()[ray];
      const double error = fates[ray] == exact.fate && std::isfinite(angle)
                               ? std::abs(angle - exact.angle)
                               : infinity;
      if (error <= worst) continue;
      worst = error;
      where = fmt::format("at impact {}, it is {} for {}", sweep_.at(ray),
                          text_of({fates[ray], angle}), text_of(exact));
    }
    Verdict verdict{
        {check_bound("deflection", Against::oracle, worst,
                     {limit_for_port(accuracy_, precision), 1,
                      "the stated accuracy in radians, against the integral of dphi/dr"},
                     where)}};
    verdict.observables["captured"] = {fates[0] == Fate::captured ? 1 : 0};
    verdict.observables["deflection"] = {};
    if (fates[0] == Fate::sky) verdict.observables["deflection"] = {angles.values<double>()[0]};
    std::vector<std::string> warnings = warnings_;
    if (fates[0] == Fate::captured)
      warnings.push_back(
          fmt::format("the ray at impact {} is captured, and has no deflection", sweep_.first));
    add_warnings(verdict.checks[0], warnings);
    return verdict;
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    const Array angles = outputs.at("deflection").converted(DType::f64);
    std::string csv = "impact,deflection\n";
    for (int64_t ray = 0; const std::uint8_t fate : outputs.at("fate").values<std::uint8_t>()) {
      csv += fmt::format("{},{}\n", sweep_.at(ray),
                         fate == Fate::sky ? fmt::to_string(angles.values<double>()[ray]) : "");
      ++ray;
    }
    return {{"deflection.csv", csv}};
  }

 private:
  static std::string text_of(const Deflection& found) {
    return found.fate == Fate::sky        ? fmt::to_string(found.angle)
           : found.fate == Fate::captured ? "captured"
                                          : "unfinished";
  }

  void deflect_serially(const Integrator& integrator, const Bindings& bindings) const {
    const auto* impacts = data_of<double>(bindings.inputs, "impacts");
    auto* angles = data_of<double>(bindings.outputs, "deflection");
    auto* fates = data_of<std::uint8_t>(bindings.outputs, "fate");
    for (int64_t i = 0; i < bindings.units.size(); ++i) {
      const int64_t ray = bindings.units[i];
      const Deflection found = deflect(metric_, integrator, capture_radius_, impacts[ray]);
      fates[ray] = found.fate;
      angles[ray] = found.angle;
    }
  }

  Metric metric_;
  Sweep sweep_;
  Accuracy accuracy_;
  double capture_radius_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<Problem> prepare_deflection(Request& request) {
  auto problem = std::make_unique<Deflecting>(request);
  Options& options = request.options;
  options.resolve("rays", problem->rays());
  for (const std::string& unused : picture_parameters()) options.resolve(unused, {});
  return problem;
}

}  // namespace reprise::harness::geodesic_adapter
