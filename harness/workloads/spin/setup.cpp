#include "harness/workloads/spin/setup.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "harness/core/arrays/npy_header.hpp"
#include "harness/workloads/spin/plots.hpp"
#include "reference/spin/edges.hpp"
#include "reference/spin/projections.hpp"
#include "reference/spin/steps.hpp"

namespace reprise::harness::spin_adapter {
namespace {

using std::int64_t;

constexpr double max_steps = 1e12;
constexpr double usual_steps = 10000;
// The reference takes about so many in a sample of members.
constexpr int64_t sampled_steps = 5'000'000;
// The least that a step costs: one product of two quaternions.
constexpr double step_flops = 28;

Problem::Files files_of(const Setup& setup, const Arrays& /*inputs*/, const Arrays& outputs) {
  const spin::Model& model = setup.model;
  Problem::Files files;
  if (!setup.sweep.empty()) {
    const std::vector<double> last = projections_of(model, final_state(outputs));
    std::string& table = files["sweep.csv"] = setup.sweep.csv_header() + "jx,jy,jz\n";
    for (int64_t i = 0; i < setup.sweep.members(); ++i)
      table += fmt::format("{}{}\n", setup.sweep.csv_cells(i),
                           fmt::join(std::span(&last[3 * i], 3), ","));
  }
  if (states.is_in(outputs)) {
    files["times.npy"] = npy_of(Array::of({model.intervals + 1}, times_of(model)));
    files["projections.npy"] = npy_of(Array::of(setup.sweep.shape({model.intervals + 1, 3}),
                                                projections_of(model, states(outputs))));
  }
  return with_plots(std::move(files), setup, outputs);
}

}  // namespace

Setup::Setup(const Request& request) : Params(request) {
  if (size == "1/2") resolve(size, "0.5");
  model = {.levels = size == "1" ? 3 : 2,
           .method = method,
           .is_rotating = is_rotating,
           .uses_lie_trotter = exponential == "lie-trotter",
           .start_time = start_time};
  read_field();
  plan_steps();
  inputs_.emplace(start.name, read_start());
  if (model.terms() > 3 && model.levels == 2)
    throw InputError("spin-1/2 has only wx, wy and wz; the other coefficients need spin=1");
  if (model.terms() > 3 && exponential == "analytic")
    throw InputError("exponential=analytic takes only wx, wy and wz");
  fall_back(kept, sweep.empty() ? "all" : "final");
}

void Setup::declare(Problem& problem) {
  Specs specs;
  for (const auto& [name, array] : inputs_) specs[name] = array.spec();
  problem.inputs(specs, [this] {
    if (model.edges.ends.empty()) {
      spin::FoundEdges found = find_edges(model, inputs_of(inputs_), sweep.members());
      model.edges = std::move(found.edges);
      has_all_edges = found.are_all;
    }
    return clone(inputs_);
  });
  const int64_t levels = model.levels;
  problem.port.outputs = {final_state.shaped(sweep.shape({levels}))};
  problem.outputs(problem.port.outputs);
  if (kept != "final") problem.outputs({states.shaped(sweep.shape({model.intervals + 1, levels}))});
  if (kept == "all")
    problem.outputs({propagators.shaped(sweep.shape({model.intervals, levels, levels}))});

  problem.units(sweep.members(), "members");
  problem.division.least_sample = std::max<int64_t>(16, sampled_steps / model.steps());
  problem.has_floor = false;
  const auto steps = static_cast<double>(model.steps() * sweep.members());
  problem.common.work = {steps, "steps/s", {{resource::fp64, step_flops * steps}}};
  problem.common.repeatable = true;
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    plan.synchronises = implementation.from_paper;
    plan.can_finish = implementation.name == "simd";
    if (plan.can_finish && model.uses_lie_trotter)
      plan.unsupported = "it has no Lie-Trotter exponential";
    if (implementation.name == "paper-serial" &&
        model_for(true).uses_lie_trotter == model.uses_lie_trotter)
      plan.unsupported = "with this exponential it is the reference";
  };
  declare_checks(*this, problem);
  problem.review = std::bind_front(review_step, std::cref(*this));
  problem.files = std::bind_front(files_of, std::cref(*this));
}

void Setup::read_field() {
  fall_back(benchmark, std::ranges::none_of(coefficients(), [&](auto* one) { return has(*one); }));
  if (benchmark) {
    // The paper's. Its pulse starts at 23.3 ms, which is our reading.
    require_exclusive(benchmark, wx, wz);
    resolve(wx, "2*dressing*cos(bias*t)");
    resolve(wz,
            "bias + (t >= onset && t < onset + 2*pi/dressing ? "
            "pulse*sin(dressing*(t - onset)) : 0)");
    for (const auto& [name, value] :
         {Setting{"bias", "2*pi*700e3"}, Setting{"dressing", "2*pi*1e3"},
          Setting{"pulse", "2*pi*70"}, Setting{"onset", "0.0233"}})
      by_name().suggest(name, value);
  }
  formula_reader::Names names(by_name(), sweep.names());
  std::map<std::string, jit::Formula> formulas;
  for (const std::string* one : coefficients()) {
    // A coefficient that is a file is the waveform of its own name.
    const std::string& name = key_of(*one);
    formulas[name] = names.read(name, !has(*one) ? "0" : is_file(*one) ? name : *one, {"t"});
  }
  names.require_all_used();

  jit::Scope scope;
  scope.add_scalar("t");
  std::vector<std::string> fixed;
  std::vector<spin::Piece> all;
  for (const std::string& name : names.all()) {
    if (!by_name().is_file(name)) {
      fixed.push_back(name);
      continue;
    }
    scope.add_scalar(name);
    std::ranges::copy(read_waveform(names.text(name), formulas.contains(name), *this),
                      std::back_inserter(all));
    model.waveform_ends.push_back(std::ssize(all));
  }
  if (!all.empty())
    inputs_.emplace(pieces.name, Array::copy_of({{DType::f64, {std::ssize(all), 5}}, all.data()}));
  for (const std::string& name : {key_of(interpolation), key_of(holds_ends), key_of(sample_step)}) {
    if (by_name().given(name) && all.empty()) throw InputError(name + " needs a waveform");
  }
  for (const std::string& name : fixed) scope.add_scalar(name);
  sweep.check(names, fixed);
  if (!fixed.empty()) inputs_.emplace(constants.name, sweep.table(names, fixed));

  jit::Functions field(scope);
  for (const std::string* one : coefficients())
    formula_reader::naming(key_of(*one), [&] { field.add(formulas.at(key_of(*one))); });
  model.field = field.program(jit::Precision::f64);
}

void Setup::plan_steps() {
  const auto samples = static_cast<double>(most_samples(model, pieces(inputs_), duration));
  if (samples > usual_steps) choose(step, duration / samples);
  const auto [intervals, each] =
      spin::count_steps(duration, step.value_or(duration / usual_steps), output_step);
  if (intervals * each * static_cast<double>(sweep.members()) > max_steps * 1e3 ||
      intervals * each > max_steps)
    throw InputError(
        fmt::format("duration needs over {:g} steps; raise step or output_step", max_steps));
  model.intervals = static_cast<int64_t>(intervals);
  model.interval_steps = static_cast<int64_t>(each);
  model.step = duration / static_cast<double>(model.steps());
  if (model.step < 1e-14 * std::abs(start_time))
    throw InputError("step is lost in the rounding of start_time");
  resolve(step, model.step);
  resolve(output_step, duration / intervals);
}

Array Setup::read_start() const {
  std::vector<Complex> amplitudes(model.levels);
  amplitudes[0] = 1;
  if (!has(state)) return Array::of({model.levels}, amplitudes);
  const std::vector<std::string> words = formula_reader::split_list(
      boost::trim_copy_if(state, [](char c) { return c == '[' || c == ']'; }), ",;");
  if (words.size() != amplitudes.size())
    throw InputError(fmt::format("state needs {} amplitudes, with commas between", model.levels));
  double length = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    amplitudes[i] = formula_reader::number_of("state", words[i]);
    length = std::hypot(length, std::abs(amplitudes[i]));
  }
  if (!std::isnormal(length)) throw InputError("state cannot be scaled to a length of 1");
  for (Complex& amplitude : amplitudes) amplitude /= length;
  return Array::of({model.levels}, amplitudes);
}

spin::Model Setup::model_for(bool is_papers) const {
  spin::Model chosen = model;
  if (is_papers && exponential == "auto") chosen.uses_lie_trotter = model.levels == 3;
  return chosen;
}

std::vector<int64_t> members_of(const Units& units) {
  std::vector<int64_t> members(units.size());
  for (int64_t i = 0; i < units.size(); ++i) members[i] = units[i];
  return members;
}

}  // namespace reprise::harness::spin_adapter
