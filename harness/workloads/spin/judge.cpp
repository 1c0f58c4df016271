#include <fmt/format.h>

#include <cmath>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/serial.hpp"

namespace reprise::harness::spin_adapter {
namespace {

using spin::Complex;
using std::int64_t;

// Roundoffs: of a step's two exponentials and products, and of each radian that the spin turns.
constexpr double step_roundings = 16;
constexpr double radian_roundings = 32;
// The Lie-Trotter product is wrong by less than |A|^3 / 2^48.
constexpr double trotter_error = 0x1p-48;
// In a step. Past it, both grids may sample a turning field at the same phases.
constexpr double aliasing_angle = 3;
// A port's own method may be this many times less accurate than the case's.
constexpr double port_allowance = 10;
constexpr double widest_port_limit = 0.1;

// The judged members' parts of an output.
Array judged(const Array& array, const Units& units, int64_t members) {
  if (units.size() == members) return array;
  ArraySpec spec = array.spec();
  spec.shape[0] = units.size();
  Array part(spec);
  const int64_t bytes = spec.bytes() / units.size();
  for (int64_t i = 0; i < units.size(); ++i)
    std::copy_n(array.data() + units[i] * bytes, bytes, part.data() + i * bytes);
  return part;
}

Check check_lengths(const Array& final_state, int levels, const Tolerance& tolerance) {
  std::vector<double> lengths(final_state.spec().count() / levels);
  for (int64_t i = 0; i < final_state.spec().count(); ++i)
    lengths[i / levels] += norm(final_state.at(i));
  for (double& length : lengths) length = std::sqrt(length);
  const Shape shape{std::ssize(lengths)};
  return check_close("the state's length", Against::oracle, Array::of(shape, lengths),
                     Array::of(shape, std::vector(lengths.size(), 1.0)), tolerance);
}

}  // namespace

void Judge::study(const Evidence& evidence) {
  if (std::exchange(is_studied_, true)) return;
  const spin::Model& model = setup_.model;
  const spin::Inputs inputs = inputs_of(views_of(evidence.inputs));
  const Units& units = evidence.units;
  for (int64_t i = 0; i < units.size(); ++i) {
    const auto [strides, action, cubes, fault] = reference::survey_field(model, inputs, units[i]);
    if (fault) {
      throw InputError(fmt::format("{} is not finite, or too large, at t = {:g}",
                                   coefficient_names[fault->coefficient], fault->time));
    }
    action_ = std::max(action_, action);
    cubes_ = std::max(cubes_, cubes);
    strides_ = std::max(strides_, strides);
  }
}

// A port need not split its steps at the field's edges.
double Judge::error_of_a_port(const Evidence& evidence) const {
  spin::Model unsplit = setup_.model;
  unsplit.edges = {};
  const Array& ours = evidence.expected->at("final_state");
  const Array states(ours.spec());
  const auto error_beside = [&](const spin::Model& other) {
    for (int64_t i = 0; i < evidence.units.size(); ++i)
      reference::evolve_spin(other, inputs_of(views_of(evidence.inputs)), evidence.units[i],
                             {states.values<Complex>().data()});
    return step_error_of(setup_.model, ours, states, evidence.units);
  };
  return std::max(error_beside(setup_.model.halved()),
                  setup_.model.edges.places.empty() ? 0 : error_beside(unsplit));
}

double Judge::rounding_limit(double roundoff) const {
  return roundoff *
         (step_roundings * static_cast<double>(strides_ + 4) + radian_roundings * action_);
}

void Judge::observe(const Array& final_state, Verdict& verdict) const {
  if (!setup_.sweep.empty()) return;
  const Array state = final_state.converted(DType::c128);
  const auto [x, y, z] = projections_of(state.values<Complex>());
  verdict.observables.insert({{"jx", {x}}, {"jy", {y}}, {"jz", {z}}});
}

Verdict Judge::ours(const Evidence& evidence) {
  study(evidence);
  const bool splits = setup_.model_for(evidence.implementation).uses_lie_trotter;
  const Tolerance tolerance{
      rounding_limit(roundoff_of(DType::f64)) + (splits ? trotter_error * cubes_ : 0), 1,
      fmt::format("{:g} roundoffs a step and {:g} a radian{}", step_roundings, radian_roundings,
                  splits ? ", and the Lie-Trotter product's error" : "")};
  const auto part = [&](const Array& array) {
    return judged(array, evidence.units, setup_.sweep.members());
  };
  const Array& final_state = evidence.outputs.at("final_state");

  Verdict verdict;
  if (evidence.expected != nullptr) {
    for (const auto& [name, array] : evidence.outputs) {
      verdict.checks.push_back(check_close(name, Against::reference, part(array),
                                           part(evidence.expected->at(name)), tolerance));
    }
  }
  const bool has_all = evidence.implementation.processor == Processor::gpu;
  verdict.checks.push_back(check_lengths(has_all ? final_state : part(final_state),
                                         setup_.model.levels,
                                         {2 * tolerance.relative, 1, "twice " + tolerance.reason}));
  if (const double angle = action_ / static_cast<double>(strides_); angle >= aliasing_angle) {
    add_warnings(verdict.checks.back(),
                 {fmt::format("the spin turns by {:.2g} radians in a step, so step_error may miss "
                              "a fast field; lower step",
                              angle)});
  }
  if (evidence.known.contains("final_state")) {
    const Array& parts = evidence.known.at("final_state");
    verdict.checks.push_back(check_close(
        "the known state", Against::oracle, final_state,
        Array::copy_of({final_state.spec(), parts.data()}),
        {evidence.known.at("limit").at(0).real(), 1, "this step's own error, from answers.json"}));
  }
  observe(final_state, verdict);
  return verdict;
}

Verdict Judge::port(const Evidence& evidence, double roundoff) {
  study(evidence);
  if (!port_error_) port_error_ = error_of_a_port(evidence);
  // In a short type, a bound that is linear in the steps would pass anything.
  const double steps = static_cast<double>(setup_.model.steps());
  const double rounding = std::max(rounding_limit(roundoff_of(DType::f64)),
                                   roundoff * (step_roundings * std::sqrt(steps) + action_));
  const Tolerance tolerance{
      setup_.tolerance.value_or(rounding + port_allowance * *port_error_), 1,
      setup_.tolerance ? "as asked"
                       : "rounding, and ten times the reference's step_error; see tolerance"};
  if (!setup_.tolerance && tolerance.relative > widest_port_limit) {
    throw InputError(fmt::format(
        "a port could be {:.1g} from the reference and still be right, which checks nothing. Lower "
        "step, write a wider type, or set tolerance",
        tolerance.relative));
  }
  const Array& final_state = evidence.outputs.at("final_state");
  Verdict verdict{{check_close("final_state", Against::reference, final_state,
                               evidence.expected->at("final_state"), tolerance)}};
  observe(final_state, verdict);
  return verdict;
}

}  // namespace reprise::harness::spin_adapter
