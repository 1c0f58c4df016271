#include "harness/workloads/cluster/setup.hpp"

#include "harness/core/arrays/picture.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/cluster/plots.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

using cluster::Kind;

constexpr std::int64_t least_warmup = 200;

std::string scan_of(const Setup& setup, const Arrays& outputs) {
  std::string header = "beta,temperature";
  std::string rows;
  for (std::size_t i = 0; i < setup.betas.size(); ++i) {
    std::vector<double> row{setup.betas[i], 1 / setup.betas[i]};
    for (const auto& [name, average] : setup.averages(outputs, i)) {
      if (i == 0) header += fmt::format(",{0},{0}_error", name);
      row.insert(row.end(), {average.value, average.error});
    }
    rows += lattice_adapter::csv_line(row);
  }
  return header + '\n' + rows;
}

// A corner of the first chain's first layer, with a grey for each state.
std::string picture_of(const Setup& setup, std::span<const std::uint8_t> states) {
  constexpr int max_side = 1024;
  const int width = std::min(setup.lattice.lx, max_side);
  const int height = std::min(setup.lattice.ly, max_side);
  std::vector<std::uint8_t> greys;
  for (std::int64_t y = 0; y < height; ++y) {
    for (const std::uint8_t state : states.subspan(y * setup.lattice.lx, width))
      greys.push_back(static_cast<std::uint8_t>(state * 255 / (setup.q - 1)));
  }
  return encode_png(Array::of<std::uint8_t>({height, width}, greys));
}

}  // namespace

Setup::Setup(const Request& request) : Params(request), seed(request.seed) {
  const std::vector<int> sides = parse_sides(dims, cluster::max_sites);
  lattice = {static_cast<int>(sides.size()), sides[0], sides[1], sides.size() == 3 ? sides[2] : 1};
  resolve(dims, fmt::to_string(fmt::join(sides, ",")));

  const std::map<std::string, cluster::Model> usual{{"ising", {Kind::ising, 2}},
                                                    {"potts", {Kind::potts, 3}},
                                                    {"clock", {Kind::clock, 6}},
                                                    {"xy", {Kind::clock, cluster::max_states}}};
  model = usual.at(spin_kind);
  fall_back(q, model.q);
  if (q != model.q && (spin_kind == "ising" || spin_kind == "xy"))
    throw InputError(fmt::format("q={} needs model=potts or model=clock, not {}", q, spin_kind));
  model.q = q;

  const std::optional<double> critical = cluster::critical_beta(model, lattice.dimensions);
  if (!has(beta) && !critical)
    throw InputError("set beta: no critical point is known for this model");
  if (!has(beta)) resolve(beta, *critical);
  if (beta_to.has_value() != (temperatures > 1))
    throw InputError("a scan needs both beta_to and temperatures, of 2 or more");
  betas = {beta};
  for (int i = 1; i < temperatures; ++i)
    betas.push_back(std::lerp(beta, *beta_to, static_cast<double>(i) / (temperatures - 1)));
  fall_back(warmup, std::max(least_warmup, sweeps / 10));
  // Not a declared default, so that a checkpoint of release 1.0 goes on without them.
  choose(correlations, true);
}

void Setup::declare(Problem& problem) const {
  Shape chains_shape{temperatures, runs, lattice.ly, lattice.lx};
  if (lattice.dimensions == 3) chains_shape.insert(chains_shape.begin() + 2, lattice.lz);
  problem.input(first_spins, chains_shape, [this](auto all) {
    const SplitMix random(seed);
    for (std::uint64_t site = 0; std::uint8_t& spin : all)
      spin = static_cast<std::uint8_t>(starts_disordered ? random.bits(site++) % q : 0);
  });
  problem.input(directions, {q, 2}, [this](auto all) {
    std::ranges::copy(cluster::direction_table(model), all.begin());
  });
  problem.input(thresholds, {temperatures, model.distances(), model.distances()}, [this](auto all) {
    std::ranges::copy(cluster::threshold_table(model, betas), all.begin());
  });
  problem.outputs({spins.shaped(chains_shape), tallies.shaped({steps(), temperatures, runs, 3})});
  if (correlations) {
    problem.input(waves, {lattice.lx + lattice.ly + lattice.lz, 2}, [this](auto all) {
      std::ranges::copy(cluster::wave_table(lattice), all.begin());
    });
    problem.outputs({axis_tallies.shaped({steps(), temperatures, runs, lattice.dimensions, 6})});
  }
  problem.random_stream = cluster::Ensemble::stream_name;

  problem.steps(steps(), "sweeps");
  const double updates = static_cast<double>(lattice.sites()) * static_cast<double>(chains()) *
                         static_cast<double>(steps());
  problem.common.work = {updates, "spins/s", {{resource::integer, Philox::multiplies * updates}}};
  problem.common.repeatable = true;
  problem.has_floor = false;
  // No GPU design is a witness, as they all open bonds and move clusters by the same kernels.
  problem.adjust = [](const Implementation& implementation, Plan& plan) {
    plan.can_finish = implementation.name == "simd";
  };

  problem.agree(spins, exactly);
  problem.agree(tallies, exactly);
  problem.agree(axis_tallies, exactly);
  problem.check(std::bind_front(judge_sweeps, std::cref(*this)));
  problem.review = std::bind_front(review_sweeps, std::cref(*this));
  problem.files = [this](const Arrays& /*inputs*/, const Arrays& outputs) {
    return with_plots(
        {{"scan.csv", scan_of(*this, outputs)}, {"spins.png", picture_of(*this, spins(outputs))}},
        *this, outputs);
  };
  problem.port.outputs = {{"energy", {DType::f64, {}}}};
  problem.port.from_reference = [this](const Arrays& /*inputs*/, const Arrays& outputs) -> Arrays {
    return {{"energy", Array::of<double>({}, {series(outputs, 0).averages()[0].value})}};
  };
}

cluster::Ensemble Setup::ensemble(const Views& inputs) const {
  return {lattice,
          model,
          temperatures,
          runs,
          lattice::Stream(seed),
          directions(inputs).data(),
          thresholds(inputs).data()};
}

cluster::Series Setup::series(const Arrays& outputs, std::size_t temperature) const {
  const View<cluster::Tally, 2> all(tallies(outputs), {steps(), chains()});
  return {all.rows(warmup, sweeps), ensemble({}), static_cast<int>(temperature),
          betas[temperature]};
}

cluster::AxisSeries Setup::axis_series(const Arrays& outputs, std::size_t temperature,
                                       const cluster::Series& plain) const {
  const View<cluster::AxisTally, 3> all(axis_tallies(outputs),
                                        {steps(), chains(), lattice.dimensions});
  return {all.rows(warmup, sweeps), plain, ensemble({}), static_cast<int>(temperature)};
}

std::vector<std::pair<std::string, Estimate>> Setup::averages(const Arrays& outputs,
                                                              std::size_t temperature) const {
  const cluster::Series plain = series(outputs, temperature);
  std::vector<std::pair<std::string, Estimate>> all;
  for (const Estimate& average : plain.averages())
    all.emplace_back(cluster::Series::names[all.size()], average);
  if (correlations)
    std::ranges::copy(axis_series(outputs, temperature, plain).averages(), std::back_inserter(all));
  return all;
}

}  // namespace reprise::harness::cluster_adapter
