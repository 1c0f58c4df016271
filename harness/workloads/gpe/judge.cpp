#include <cmath>

#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

// A smooth cloud has this where its rms size is 0.7 spacings.
constexpr double collapsed_roughness = 0.5;

double largest_in(const Array& array) {
  double largest = 0;
  for (std::int64_t i = 0; i < array.spec().count(); ++i)
    largest = std::max(largest, std::abs(array.at(i)));
  return largest;
}

Tolerance tolerance_of(const Setup& setup, std::int64_t steps, const Array& expected,
                       DType precision) {
  // A sweep's condition number is up to 1 + tau / h^2, and the rounding of its pivots adds up.
  double roundings = 64;
  for (const gpe::Axis& axis : setup.model.free_axes())
    roundings += setup.model.time_step / (axis.spacing * axis.spacing);
  return {roundings * static_cast<double>(steps + 16) * roundoff_of(precision),
          largest_in(expected),
          "64 roundings and the sweeps' condition numbers in each step, and in 16 more for the "
          "integrals"};
}

Check compare(const Setup& setup, const Evidence& evidence, const std::string& name,
              DType precision) {
  const Array& expected = evidence.expected->at(name);
  return check_close(name, Against::reference, evidence.outputs.at(name), expected,
                     tolerance_of(setup, setup.schedule.total(), expected, precision));
}

Check require(const char* name, bool holds, const std::string& otherwise) {
  return {.name = name,
          .against = Against::oracle,
          .error = holds ? 0 : 1,
          .passed = holds,
          .reason = "without it the run has no result",
          .detail = holds ? "" : otherwise};
}

class Judge {
 public:
  Judge(const Setup& setup, const Evidence& evidence) : setup_(setup), evidence_(evidence) {}

  Check check_smooth() const {
    Check check =
        require("no collapse", !has_collapsed(model_, psi_),
                "the cloud collapsed to the scale of the grid. Either the attraction is too "
                "strong for a stable cloud, or the spacing or dt is too large");
    check.undecided = !check.passed && setup_.is_repulsive() && !setup_.given.contains("dt");
    return check;
  }

  Check check_converged() const {
    Check check = require("converged", evidence_.outputs.at("converged_at").at(0).real() > 0,
                          "mu did not converge to tolerance; raise npas, nrun or tolerance");
    check.undecided = !check.passed && !setup_.given.contains("npas");
    return check;
  }

  Check check_norm() const {
    const double norm =
        with_state(psi_, [&](auto* values) { return gpe::norm_of(model_, values); });
    double terms = 16;
    for (const gpe::Axis& axis : model_.axes) terms += axis.points;
    return check_close("norm", Against::oracle, Array::of<double>({}, {norm}), 1,
                       {terms * roundoff_of(DType::f64), 1, "a rounding for each point of a side"});
  }

  std::map<std::string, Observable> observables() const {
    std::map<std::string, Observable> found{
        {"mu", {last_.printed.mu}},
        {"energy", {last_.printed.energy}},
        {"rms_r", {last_.rms_r}},
        {"central_density", {last_.row.integrals.central_density}}};
    for (const gpe::Axis& axis : model_.free_axes())
      found[std::string("rms_") + axis.name] = {last_.rms[axis.name - 'x']};
    if (setup_.is_real_time) {
      found["mu_with_flow"] = {last_.with_flow.mu};
      found["conserved_energy"] = {last_.with_flow.energy};
    }
    if (setup_.tolerance)
      found["converged_at"] = {evidence_.outputs.at("converged_at").at(0).real()};
    return found;
  }

 private:
  const Setup& setup_;
  const Evidence& evidence_;
  const gpe::Model& model_ = setup_.model;
  const Array& psi_ = evidence_.outputs.at("psi");
  Stage last_{setup_, evidence_.outputs, rows - 1};
};

}  // namespace

gpe::Fit fit_of(const gpe::Model& model, int axis, const Array& psi) {
  return with_state(psi, [&](auto* values) { return gpe::fit_along(model, axis, values); });
}

// An overflow makes the roughness NaN.
bool has_collapsed(const gpe::Model& model, const Array& psi) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    return !(fit_of(model, axis, psi).roughness <= collapsed_roughness);
  });
}

// In real time rounding lets the norm drift, and that error in the density turns the phase. Two
// programs part as mu tau steps^2 roundoffs, which over so few steps stays within the limit.
std::optional<Division::Window> window_of(const Setup& setup) {
  constexpr std::int64_t steps = 32;
  if (!setup.is_real_time) return std::nullopt;
  return Division::Window{steps, [&setup](const Arrays& state, const Arrays& expected) {
                            const Array& psi = expected.at("psi");
                            return check_close("psi after every 32 steps", Against::reference,
                                               state.at("psi"), psi,
                                               tolerance_of(setup, steps, psi, DType::f64));
                          }};
}

Check compare_states(const Setup& setup, const Evidence& evidence, DType precision) {
  return compare(setup, evidence, "psi", precision);
}

Verdict judge_run(const Setup& setup, const Evidence& evidence) {
  const Judge judge(setup, evidence);
  Verdict verdict{{judge.check_smooth()}};
  if (setup.tolerance) verdict.checks.push_back(judge.check_converged());
  if (!all_passed(verdict.checks)) return verdict;

  verdict.checks.push_back(judge.check_norm());
  verdict.observables = judge.observables();
  for (const auto& [name, array] : evidence.outputs) {
    if (evidence.expected != nullptr && name != "converged_at")
      verdict.checks.push_back(compare(setup, evidence, name, DType::f64));
  }
  for (const auto& [name, known] : evidence.known) {
    if (name == "within") continue;
    verdict.checks.push_back(check_close(
        name, Against::oracle, Array::of<double>({}, {*verdict.observables.at(name).value}), known,
        {evidence.known.at("within").at(0).real(), 1, "the known value's digits"}));
  }
  return verdict;
}

}  // namespace reprise::harness::gpe_adapter
