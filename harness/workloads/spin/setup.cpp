#include "harness/workloads/spin/setup.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <cmath>

#include "harness/workloads/spin/noises.hpp"
#include "reference/spin/edges.hpp"
#include "reference/spin/ensemble.hpp"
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
constexpr int64_t usual_realisations = 1024;

}  // namespace

Setup::Setup(const Request& request) : Params(request) {
  if (size == "1/2") resolve(size, "0.5");
  model = {.levels = size == "1" ? 3 : 2,
           .method = method,
           .is_rotating = is_rotating,
           .uses_lie_trotter = exponential == "lie-trotter",
           .start_time = start_time};
  read_field();
  plan_ensemble();
  plan_steps();
  check_noises(noise_names, model, noises(inputs_));
  inputs_.emplace(start.name, read_start());
  if (model.terms() > 3 && model.levels == 2)
    throw InputError("spin-1/2 has only wx, wy and wz; the other coefficients need spin=1");
  if (model.terms() > 3 && exponential == "analytic")
    throw InputError("exponential=analytic takes only wx, wy and wz");
  fall_back(kept, !sweep.empty() ? "final" : model.has_noise() ? "means" : "all");
}

void Setup::declare(Problem& problem) {
  Specs specs;
  for (const auto& [name, array] : inputs_) specs[name] = array.spec();
  problem.inputs(specs, [this] {
    if (model.edges.ends.empty()) {
      spin::FoundEdges found = find_edges(model, inputs_of(inputs_), sweep.members());
      model.edges = std::move(found.edges);
      has_all_edges = found.are_all;
      edges_follow_noise = found.follow_noise;
    }
    return clone(inputs_);
  });
  if (model.has_noise()) {
    declare_moments(problem);
  } else {
    declare_states(problem);
  }
  problem.has_floor = false;
  const auto steps = static_cast<double>(model.steps() * runs());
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
    if (implementation.from_paper && model.has_noise())
      plan.unsupported = "the paper's design has no noise";
  };
  declare_checks(*this, problem);
  problem.review = std::bind_front(review_step, std::cref(*this));
  problem.files = std::bind_front(files_of, std::cref(*this));
}

void Setup::declare_states(Problem& problem) const {
  const int64_t levels = model.levels;
  problem.port.outputs = {final_state.shaped(sweep.shape({levels}))};
  problem.outputs(problem.port.outputs);
  if (kept != "final") problem.outputs({states.shaped(sweep.shape({model.intervals + 1, levels}))});
  if (kept == "all")
    problem.outputs({propagators.shaped(sweep.shape({model.intervals, levels, levels}))});
  problem.units(units(), "members");
  problem.division.least_sample = std::max<int64_t>(16, sampled_steps / model.steps());
}

void Setup::declare_moments(Problem& problem) const {
  const int64_t times = model.intervals + 1;
  problem.outputs({final_moments.shaped({units(), 2, 3})});
  if (kept != "final") problem.outputs({moments.shaped({units(), times, 2, 3})});
  if (kept == "states" || runs() <= formula_reader::Sweep::max_members)
    problem.outputs({final_state.shaped(sweep.shape({realisations, model.levels}))});
  if (kept == "states")
    problem.outputs({states.shaped(sweep.shape({realisations, times, model.levels}))});
  problem.units(units(), "batches");
  problem.division.least_sample =
      std::max<int64_t>(4, sampled_steps / model.steps() / model.ensemble.batch(0).count);
  problem.random_stream = spin::Ensemble::stream;
  problem.port.refusal = "a port cannot be checked under noise";
}

void Setup::plan_ensemble() {
  if (!model.has_noise()) {
    if (has(realisations) || kept == "means") {
      throw InputError(fmt::format("{} needs a noise, such as wz=b with b=ou(2, 1)",
                                   has(realisations) ? "ensemble" : "keep=means"));
    }
    return;
  }
  if (kept == "all") throw InputError("under noise there are no propagators; set keep=states");
  fall_back(realisations, usual_realisations);
  model.ensemble.realisations = realisations;
  model.ensemble.seed = request().seed;
  if (!std::in_range<int>(units()))
    throw InputError("there are over 2^31 batches; lower ensemble, or the counts in sweep");
}

void Setup::plan_steps() {
  const auto samples = static_cast<double>(most_samples(model, pieces(inputs_), duration));
  if (samples > usual_steps) choose(step, duration / samples);
  const auto [intervals, each] =
      (model.has_noise() ? spin::count_ensemble_steps : spin::count_steps)(
          duration, step.value_or(duration / usual_steps), output_step);
  if (intervals * each * static_cast<double>(runs()) > max_steps * 1e3 ||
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

Array Setup::part_of(const Array& array, const Units& part) const {
  if (!part.is_sample()) return array;
  if (!model.has_noise()) return sweep.empty() ? array : rows_of(array, part);
  if (!is_complex(array.spec().dtype)) return rows_of(array, part);
  std::vector<int64_t> rows;
  for (const int64_t number : members_of(part)) {
    const auto [member, first, count] = model.ensemble.batch(number);
    for (int i = 0; i < count; ++i) rows.push_back(member * realisations + first + i);
  }
  return rows_of(array.reshaped({runs(), array.spec().count() / runs()}), Units(std::move(rows)));
}

std::vector<Estimate> Setup::means_of(std::span<const spin::Moments> all,
                                      const Units& batches) const {
  return mean_projections(model.ensemble, all, std::ssize(all) / units(), members_of(batches));
}

std::vector<int64_t> members_of(const Units& units) {
  std::vector<int64_t> members(units.size());
  for (int64_t i = 0; i < units.size(); ++i) members[i] = units[i];
  return members;
}

}  // namespace reprise::harness::spin_adapter
