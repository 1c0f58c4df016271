#include "harness/workloads/tebd/setup.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "harness/workloads/tebd/reading.hpp"
#include "reference/tebd/peps.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

// exp(-dt h) would span more than FP64 can resolve.
constexpr double max_gate_exponent = 16;
constexpr double shortest_usual_step = 0.01;

const std::map<std::string, Start> product_states{
    {"neel", Start::neel}, {"up", Start::up},         {"domain-wall", Start::domain_wall},
    {"plus", Start::plus}, {"random", Start::random}, {"auto", Start::automatic}};

std::vector<tebd::Stage> parse_stages(const std::string& typed) {
  const Parameter dt{"dt", ParameterType::real, "", dt_range.min, dt_range.max};
  const Parameter steps{"steps", ParameterType::integer, "", steps_range.min, steps_range.max};
  std::string text = typed;
  std::ranges::replace(text, ';', ',');
  std::istringstream items(text);
  std::vector<tebd::Stage> stages;
  try {
    for (std::string item; std::getline(items, item, ',');) {
      const std::size_t colon = item.find(':');
      if (colon == std::string::npos) throw InputError(fmt::format("'{}' has no colon", item));
      stages.push_back({std::get<double>(parse_value(dt, item.substr(0, colon))),
                        std::get<std::int64_t>(parse_value(steps, item.substr(colon + 1)))});
    }
    if (stages.empty() || stages.size() > max_stages) throw InputError("it needs 1 to 32 stages");
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("schedule must be like 0.1:200,0.01:500, not '{}': {}", typed, error.what()));
  }
  return stages;
}

void read_schedule(Setup& setup) {
  setup.require_exclusive(setup.schedule, setup.dt, setup.steps);
  std::vector<tebd::Stage> stages{{setup.dt, setup.steps}};
  if (setup.schedule) {
    stages = parse_stages(*setup.schedule);
    setup.resolve(setup.steps, tebd::Schedule(stages, 1).steps());
    setup.omit(setup.dt);
    for (const std::string& key : {setup.key_of(setup.dt), setup.key_of(setup.steps)})
      setup.by_name().count_as_given(key);
  }
  setup.fall_back(setup.measure_every, setup.square ? setup.steps : (setup.steps + 9) / 10);
  setup.evolution.schedule = {stages, setup.measure_every};
}

void fit_square(Setup& setup) {
  forbid(setup, "lattice=square", setup.sites, setup.head_start, setup.correlations);
  if (setup.model == Model::ising || setup.evolution.is_complex())
    throw InputError(
        "lattice=square takes only imaginary time, with model=xxz or a real bond matrix");
  if (setup.chi > tebd::max_square_chi)
    throw InputError("parameter 'chi' must be at most 8 for lattice=square");
  setup.evolution.contracts_in_run = setup.contracts_in_run;
  if (!setup.contracts_in_run) setup.omit(setup.contracts_in_run);  // As in the reports of 1.0.
  if (setup.evolution.contracts_in_run ||
      !reference::contracts_exactly(setup.evolution.square_shape()))
    setup.fall_back(setup.boundary_chi, std::max(8, setup.chi * setup.chi));
  setup.evolution.boundary_chi = setup.boundary_chi;
}

void fit_chain(Setup& setup) {
  forbid(setup, "lattice=chain", setup.lx, setup.ly, setup.boundary_chi, setup.contracts_in_run);
  const int d = setup.evolution.d();
  if (setup.evolution.has_term_by_bond()) require_few_terms(setup.sets * (setup.sites - 1));
  // No cut of a short chain can need more.
  setup.evolution.chi =
      static_cast<int>(std::min<double>(setup.chi, std::pow(d, std::min(setup.sites / 2, 20))));
  if (setup.evolution.chi > tebd::max_chain_chi)
    throw InputError(fmt::format("parameter 'chi' must be at most {}", tebd::max_chain_chi));
}

// Imaginary time keeps the total Sz, so it must start in the ground state's sector.
void aim_at_ground_state(Setup& setup) {
  tebd::Evolution& evolution = setup.evolution;
  int ferromagnets = 0;
  for (std::int64_t set = 0; set < setup.sets; ++set)
    ferromagnets += evolution.is_ferromagnet(set) ? 1 : 0;
  if (ferromagnets > 0) setup.choose(setup.start, ferromagnets == setup.sets ? "up" : "auto");
  if (evolution.has_unknown_sector()) setup.choose(setup.start, "random");

  const double strength = evolution.strength();
  if (!setup.schedule && strength != 0) {
    double dt = setup.dt;
    while (dt * strength > longest_usual_step) dt /= 2;
    while (dt * strength < shortest_usual_step && 2 * dt < dt_range.max) dt *= 2;
    setup.choose(setup.dt, dt);
    read_schedule(setup);
  }
  if (evolution.longest_step() * strength > max_gate_exponent) {
    throw InputError(fmt::format("dt={} is too large: these couplings allow at most {:.3g}",
                                 evolution.longest_step(), max_gate_exponent / strength));
  }
}

}  // namespace

Setup::Setup(const Request& request) : Params(request) {
  read_start_and_model(*this);
  const int widest = evolution.saved ? evolution.saved->widest : 1;
  fall_back(chi, std::max(square ? 3 : 32, widest));
  if (chi < widest) {
    throw InputError(
        fmt::format("chi={} is too small for the start, whose bonds reach {}", chi, widest));
  }
  fall_back(cutoff, square ? 1e-10 : 1e-12);
  evolution.lx = square ? lx : sites;
  evolution.ly = square ? ly : 1;
  evolution.chi = chi;
  evolution.cutoff = cutoff;
  evolution.real_time = real_time;
  evolution.head_start = head_start;
  read_schedule(*this);
  square ? fit_square(*this) : fit_chain(*this);
  if (!real_time) aim_at_ground_state(*this);
  if (!evolution.saved) evolution.start = product_states.at(start);
  if (correlations) correlated = parse_correlations(*this);
  // The review of a run in blocks may move an unset start to one of no definite Sz.
  tebd::Evolution at_first = evolution;
  if (model == Model::custom && !given(start)) at_first.start = Start::neel;
  obstacle_to_blocks = at_first.obstacle_to_blocks();
}

}  // namespace reprise::harness::tebd_adapter
