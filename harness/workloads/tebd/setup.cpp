#include "harness/workloads/tebd/setup.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "harness/core/arrays/array_file.hpp"
#include "reference/svd/batch.hpp"
#include "reference/tebd/peps.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

// exp(-dt h) would span more than FP64 can resolve.
constexpr double max_gate_exponent = 16;
constexpr double shortest_usual_step = 0.01;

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

// Refuses parameters that would have no effect, and keeps them out of the report.
void forbid(Setup& setup, const char* setting, const auto&... members) {
  for (const std::string& key : {setup.key_of(members)...}) {
    if (setup.by_name().given(key))
      throw InputError(fmt::format("parameter '{}' does not apply to {}", key, setting));
  }
  setup.omit(members...);
}

std::vector<tebd::Term> read_own_terms(const std::string& path) {
  const ArrayFile file(path);
  const Shape& shape = file.spec().shape;
  const std::int64_t side = shape.empty() ? 0 : shape.back();
  const std::int64_t d = std::lround(std::sqrt(side));
  if (shape.size() < 2 || shape.size() > 3 || shape[shape.size() - 2] != side || d * d != side ||
      d < 2 || d > tebd::max_local_dimension ||
      (shape.size() == 3 && (shape[0] < 1 || shape[0] > max_sets))) {
    throw InputError(fmt::format(
        "'{}' holds {}, and bond needs a 4 x 4, 9 x 9 or 16 x 16 matrix, or up to {} of them", path,
        file.spec().text(), max_sets));
  }
  const Array matrices = file.read_finite().converted(DType::c128);
  const auto values = matrices.values<std::complex<double>>();
  const double roundoff =
      element_bytes(file.spec().dtype) < (is_complex(file.spec().dtype) ? 16 : 8) ? 1e-6 : 1e-13;
  std::vector<tebd::Term> all;
  for (std::int64_t first = 0; first < std::ssize(values); first += side * side) {
    tebd::Term& term = all.emplace_back(&values[first], values.data() + first + side * side);
    if (const auto at = tebd::make_hermitian(term, roundoff)) {
      throw InputError(fmt::format("'{}' is not Hermitian at index {}", path,
                                   file.spec().index_text(first + *at)));
    }
  }
  return all;
}

void read_model(Setup& setup) {
  if (setup.has(setup.bond) && !setup.given(setup.model)) setup.resolve(setup.model, Model::custom);
  setup.evolution.model = setup.model;
  if (setup.model == Model::custom) {
    if (!setup.has(setup.bond)) throw InputError("model=custom needs bond=FILE.npy");
    forbid(setup, "model=custom", setup.jz, setup.g, setup.sets, setup.sweep_to);
    setup.evolution.own_terms = read_own_terms(setup.bond);
    return setup.resolve(setup.sets, setup.evolution.sets());
  }
  const bool ising = setup.model == Model::ising;
  forbid(setup, ising ? "model=ising" : "model=xxz", setup.bond, ising ? setup.jz : setup.g);
  if (setup.sweep_to && setup.sets < 2) throw InputError("sweep_to needs sets of 2 or more");
  const double first = ising ? setup.g : setup.jz;
  setup.evolution.couplings = tebd::sweep(first, setup.sweep_to.value_or(first), setup.sets);
}

void fit_square(Setup& setup) {
  forbid(setup, "lattice=square", setup.sites, setup.head_start);
  if (setup.model == Model::ising || setup.evolution.is_complex())
    throw InputError(
        "lattice=square takes only imaginary time, with model=xxz or a real bond matrix");
  if (setup.chi > tebd::max_square_chi)
    throw InputError("parameter 'chi' must be at most 8 for lattice=square");
  if (!reference::contracts_exactly(setup.evolution.square_shape()))
    setup.fall_back(setup.boundary_chi, std::max(8, setup.chi * setup.chi));
  setup.evolution.boundary_chi = setup.boundary_chi;
}

void fit_chain(Setup& setup) {
  forbid(setup, "lattice=chain", setup.lx, setup.ly, setup.boundary_chi);
  const int d = setup.evolution.d();
  // No cut of a short chain can need more.
  setup.evolution.chi =
      static_cast<int>(std::min<double>(setup.chi, std::pow(d, std::min(setup.sites / 2, 10))));
  if (d * setup.evolution.chi > svd::max_short_side)
    throw InputError(
        fmt::format("parameter 'chi' must be at most {} here", svd::max_short_side / d));
}

// Imaginary time keeps the total Sz, so it must start in the ground state's sector.
void aim_at_ground_state(Setup& setup) {
  tebd::Evolution& evolution = setup.evolution;
  int ferromagnets = 0;
  for (std::int64_t set = 0; set < setup.sets; ++set)
    ferromagnets += evolution.is_ferromagnet(set) ? 1 : 0;
  if (ferromagnets > 0)
    setup.choose(setup.start, ferromagnets == setup.sets ? Start::up : Start::automatic);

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
  fall_back(chi, square ? 3 : 32);
  fall_back(cutoff, square ? 1e-10 : 1e-12);
  evolution = {.lx = square ? lx : sites,
               .ly = square ? ly : 1,
               .chi = chi,
               .cutoff = cutoff,
               .real_time = real_time,
               .head_start = head_start};
  read_schedule(*this);
  read_model(*this);
  square ? fit_square(*this) : fit_chain(*this);
  if (!real_time) aim_at_ground_state(*this);
  evolution.start = start;
}

}  // namespace reprise::harness::tebd_adapter
