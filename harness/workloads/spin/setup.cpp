#include "harness/workloads/spin/setup.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "reference/spin/edges.hpp"

namespace reprise::harness::spin_adapter {
namespace {

using formula_reader::text_parameter;
using spin::Complex;
using std::int64_t;

constexpr double max_steps = 1e12;
constexpr double usual_steps = 10000;
constexpr double usual_interval_steps = 5;
constexpr double usual_max_intervals = 1 << 20;
// A quotient that is whole but for rounding.
constexpr double slack = 1 - 1e-12;

const std::vector<std::string> methods{"cf4", "euler", "heun"};

// The paper's benchmark. Its pulse starts at 23.3 ms, which is our reading.
void set_benchmark(Parameters& parameters) {
  parameters.resolve("wx", "2*dressing*cos(bias*t)");
  parameters.resolve("wz",
                     "bias + (t >= onset && t < onset + 2*pi/dressing ? "
                     "pulse*sin(dressing*(t - onset)) : 0)");
  for (const auto& [name, value] : {Setting{"bias", "2*pi*700e3"}, Setting{"dressing", "2*pi*1e3"},
                                    Setting{"pulse", "2*pi*70"}, Setting{"onset", "0.0233"}})
    parameters.suggest(name, value);
}

// The stretches between samples that the densest waveform has within the run.
double most_samples(const Setup& setup, const Parameters& parameters) {
  const double from = parameters.real("start_time");
  const double blur = parameters.real("duration") * (1 - slack);
  const double to = from + parameters.real("duration");
  int64_t most = 0;
  for (auto first = setup.pieces.begin(); const int64_t end : setup.model.waveform_ends) {
    const auto past = setup.pieces.begin() + end;
    most = std::max<int64_t>(most, 1 + std::count_if(first, past, [&](const spin::Piece& piece) {
                                     return piece.start > from + blur && piece.start < to - blur;
                                   }));
    first = past;
  }
  return static_cast<double>(most);
}

}  // namespace

std::vector<Parameter> parameters() {
  std::vector<Parameter> all{choice_parameter("spin", {"1", "0.5", "1/2"}, "The size of the spin")};
  const std::array operators{"Jx", "Jy", "Jz", "Q", "U1", "U2", "V1", "V2"};
  for (std::size_t i = 0; i < operators.size(); ++i) {
    all.push_back(text_parameter(
        coefficient_names[i],
        fmt::format(
            "The coefficient of {}, in rad/s: a formula in t, or a waveform's file. Unset: 0",
            operators[i])));
  }
  all.insert(
      all.end(),
      {text_parameter(any_name, "Each other name in the formulas: a number, or a waveform's file"),
       {.name = "benchmark",
        .type = ParameterType::boolean,
        .help = "Whether wx and wz are the paper's. Unset: if no coefficient is set"},
       text_parameter("sweep", "NAME:LOW:HIGH:COUNT, or several of those with commas between"),
       text_parameter("state", "The amplitudes at the start, from m = +j down. Unset: m = +j"),
       real_parameter("start_time", "0", -1e100, 1e100, "In seconds"),
       real_parameter("duration", "1e-3", 1e-100, 1e100, "In seconds"),
       real_parameter("step", "", 1e-100, 1e100,
                      "The longest fine step. Unset: duration / 10000, or less to follow a "
                      "waveform or reach the tolerance"),
       real_parameter("output_step", "", 1e-100, 1e100,
                      "The longest time between states. Unset: 5 steps, or for 2^20 states"),
       {.name = "keep",
        .type = ParameterType::choice,
        .choices = {"final", "states", "all"},
        .help = "`all` adds the propagators. Unset: all, or in a sweep final"},
       choice_parameter("method", methods, "Of order 4, 2 and 2"),
       choice_parameter("frame", {"rotating", "lab"}, "To integrate in. Results are in the lab's"),
       choice_parameter("exponential", {"auto", "analytic", "lie-trotter"},
                        "`auto` is the quickest, or for the paper's design the paper's"),
       choice_parameter("interpolation", {"linear", "hold", "cubic"},
                        "Between a waveform's samples"),
       choice_parameter("outside", {"zero", "hold"}, "A waveform before and after its samples"),
       real_parameter("sample_step", "", 1e-100, 1e100,
                      "Between the samples of a waveform that has no times, from start_time"),
       real_parameter("tolerance", "", 1e-16, 1,
                      "The largest step_error that passes, and a port's limit")});
  return all;
}

Setup::Setup(Parameters& parameters)
    : sweep(parameters, "sweep"), exponential(parameters.text("exponential")) {
  if (parameters.text("spin") == "1/2") parameters.resolve("spin", "0.5");
  model.levels = parameters.text("spin") == "1" ? 3 : 2;
  model.method =
      static_cast<spin::Method>(index_of_name("method", parameters.text("method"), methods));
  model.is_rotating = parameters.text("frame") == "rotating";
  model.uses_lie_trotter = exponential == "lie-trotter";
  read_field(parameters);
  plan_steps(parameters);
  read_start(parameters);
  if (model.terms() > 3 && model.levels == 2)
    throw InputError("spin-1/2 has only wx, wy and wz; the other coefficients need spin=1");
  if (model.terms() > 3 && exponential == "analytic")
    throw InputError("exponential=analytic takes only wx, wy and wz");
  if (!parameters.has("keep")) parameters.resolve("keep", sweep.empty() ? "all" : "final");
  keep = parameters.text("keep");
  if (parameters.has("tolerance")) tolerance = parameters.real("tolerance");
}

void Setup::plan_steps(Parameters& parameters) {
  const double duration = parameters.real("duration");
  is_step_given = parameters.given("step");
  is_output_step_given = parameters.given("output_step");
  if (const double samples = most_samples(*this, parameters); samples > usual_steps)
    parameters.choose("step", duration / samples);
  const double step = parameters.has("step") ? parameters.real("step") : duration / usual_steps;
  const double steps = std::ceil(duration / step * slack);
  double intervals = std::min(std::ceil(steps / usual_interval_steps), usual_max_intervals);
  if (parameters.has("output_step"))
    intervals = std::ceil(duration / parameters.real("output_step") * slack);
  // A step that divides the duration is kept, if a few steps to an interval allow it.
  for (double each = usual_interval_steps; each > 0 && !parameters.has("output_step"); --each) {
    if (std::fmod(steps, each) != 0 || steps / each > usual_max_intervals) continue;
    intervals = steps / each;
    break;
  }
  const double interval_steps = std::ceil(steps / intervals);
  if (intervals * interval_steps * static_cast<double>(sweep.members()) > max_steps * 1e3 ||
      intervals * interval_steps > max_steps)
    throw InputError(
        fmt::format("duration needs over {:g} steps; raise step or output_step", max_steps));
  model.start_time = parameters.real("start_time");
  model.intervals = static_cast<int64_t>(intervals);
  model.interval_steps = static_cast<int64_t>(interval_steps);
  model.step = duration / static_cast<double>(model.steps());
  if (model.step < 1e-14 * std::abs(model.start_time))
    throw InputError("step is lost in the rounding of start_time");
  parameters.resolve("step", model.step);
  parameters.resolve("output_step", duration / intervals);
}

void Setup::read_field(Parameters& parameters) {
  if (!parameters.has("benchmark")) {
    parameters.resolve("benchmark", std::ranges::none_of(coefficient_names, [&](const auto& name) {
                         return parameters.has(name);
                       }));
  }
  if (parameters.boolean("benchmark")) {
    parameters.require_exclusive("benchmark", {"wx", "wz"});
    set_benchmark(parameters);
  }
  formula_reader::Names names(parameters, sweep.names());
  std::vector<jit::Formula> formulas;
  formulas.reserve(coefficient_names.size());
  for (const std::string& name : coefficient_names) {
    // A coefficient that is a file is the waveform of its own name.
    const std::string text = !parameters.has(name)      ? "0"
                             : parameters.is_file(name) ? name
                                                        : names.text(name);
    formulas.push_back(names.read(name, text, {"t"}));
  }
  names.require_all_used();

  jit::Scope scope;
  scope.add_scalar("t");
  std::vector<std::string> fixed;
  for (const std::string& name : names.all()) {
    if (!parameters.is_file(name)) {
      fixed.push_back(name);
      continue;
    }
    scope.add_scalar(name);
    const bool is_coefficient = std::ranges::count(coefficient_names, name) > 0;
    std::ranges::copy(read_waveform(names.text(name), is_coefficient, parameters),
                      std::back_inserter(pieces));
    model.waveform_ends.push_back(std::ssize(pieces));
  }
  for (const char* name : {"interpolation", "outside", "sample_step"}) {
    if (parameters.given(name) && pieces.empty())
      throw InputError(fmt::format("{} needs a waveform", name));
  }
  for (const std::string& name : fixed) scope.add_scalar(name);
  sweep.check(names, fixed);
  constants = sweep.table(names, fixed);

  jit::Functions field(scope);
  for (std::size_t i = 0; i < formulas.size(); ++i)
    formula_reader::naming(coefficient_names[i], [&] { field.add(formulas[i]); });
  model.field = field.program(jit::Precision::f64);
}

void Setup::read_start(const Parameters& parameters) {
  start.assign(model.levels, 0);
  start[0] = 1;
  if (!parameters.has("state")) return;
  const std::vector<std::string> amplitudes = formula_reader::split_list(
      boost::trim_copy_if(parameters.text("state"), [](char c) { return c == '[' || c == ']'; }),
      ",;");
  if (amplitudes.size() != start.size())
    throw InputError(fmt::format("state needs {} amplitudes, with commas between", start.size()));
  double length = 0;
  for (std::size_t i = 0; i < start.size(); ++i) {
    start[i] = formula_reader::number_of("state", amplitudes[i]);
    length = std::hypot(length, std::abs(start[i]));
  }
  if (!std::isnormal(length)) throw InputError("state cannot be scaled to a length of 1");
  for (Complex& amplitude : start) amplitude /= length;
}

Specs Setup::input_specs() const {
  Specs specs{{"start", {DType::c128, {model.levels}}}};
  if (model.constants() > 0) specs["constants"] = constants.spec();
  if (!pieces.empty()) specs["pieces"] = {DType::f64, {std::ssize(pieces), 5}};
  return specs;
}

Arrays Setup::make_inputs() {
  const std::map<std::string, const void*> sources{
      {"start", start.data()}, {"constants", constants.data()}, {"pieces", pieces.data()}};
  Arrays inputs;
  for (const auto& [name, spec] : input_specs())
    inputs.emplace(name, Array::copy_of({spec, const_cast<void*>(sources.at(name))}));
  if (model.edges.ends.empty()) {
    spin::FoundEdges found = spin::find_edges(model, inputs_of(views_of(inputs)), sweep.members());
    model.edges = std::move(found.edges);
    has_all_edges = found.are_all;
  }
  return inputs;
}

Specs Setup::output_specs() const {
  const int64_t levels = model.levels;
  Specs specs{{"final_state", {DType::c128, sweep.shape({levels})}}};
  if (keep != "final") specs["states"] = {DType::c128, sweep.shape({model.intervals + 1, levels})};
  if (keep == "all")
    specs["propagators"] = {DType::c128, sweep.shape({model.intervals, levels, levels})};
  return specs;
}

spin::Model Setup::model_for(const Implementation& implementation) const {
  spin::Model chosen = model;
  if (implementation.name.starts_with("paper") && exponential == "auto")
    chosen.uses_lie_trotter = model.levels == 3;
  return chosen;
}

spin::Inputs inputs_of(const Views& inputs) {
  return {data_of<Complex>(inputs, "start"), data_of<double>(inputs, "constants"),
          data_of<spin::Piece>(inputs, "pieces")};
}

spin::Outputs outputs_of(const Views& outputs) {
  return {data_of<Complex>(outputs, "final_state"), data_of<Complex>(outputs, "states"),
          data_of<Complex>(outputs, "propagators")};
}

}  // namespace reprise::harness::spin_adapter
