#include <bit>

#include "gpu/muca/limits.hpp"
#include "harness/workloads/muca/plots.hpp"
#include "reference/muca/serial.hpp"

namespace reprise::harness::muca_adapter {
namespace {

// In units of N^2.25 updates, over all walkers.
constexpr double default_production = 10000;
constexpr double typical_iteration = 25000;
constexpr std::int64_t flips_per_sampled_unit = 1 << 21;
constexpr double replayed_flips = 4e9;

// Of each walker. An estimate, from about a hundred iterations: the runners count their own.
muca::Walk typical_updates(const muca::Settings& settings) {
  const double crossing = settings.crossing_updates();
  const double iterating = typical_iteration * crossing / static_cast<double>(settings.walkers);
  return {
      {settings.seed},
      3000 * settings.lattice().sites() + (settings.production > 0 ? std::llround(crossing) : 0),
      std::llround(iterating) + settings.production};
}

// Some walkers accept every other flip for a while, and measure as often as in a whole run. The
// histogram is that of one more update.
std::unique_ptr<Runner> make_sample(const Setup& setup, const Bindings& bindings) {
  muca::Settings settings = setup.settings();
  muca::Walk walk = typical_updates(settings);
  settings.walkers = setup.sample_walkers(bindings.units);
  const std::int64_t updates = flips_per_sampled_unit * bindings.units.size() / settings.walkers;
  walk.thermalising = updates * walk.thermalising / (walk.thermalising + walk.measured);
  walk.measured = updates - walk.thermalising;
  walk.thresholds.assign(muca::flip_kinds * setup.lattice.levels(), 1U << 31);
  const std::shared_ptr walkers = reference::make_walkers(settings, spins(bindings).data());
  return make_counting_runner([=](const Progress&) {
    walkers->randomise(walk.stream);
    walkers->take(walk);
    std::ranges::copy(walkers->take({walk.stream, 0, 1, walk.thresholds}),
                      histograms(bindings).begin());
    return static_cast<double>(settings.walkers * (updates + 1));
  });
}

}  // namespace

Setup::Setup(const Request& request) : Params(request), seed(request.seed) {
  lattice_adapter::even_size(size);
  const double each =
      default_production * settings().crossing_updates() / static_cast<double>(walkers);
  fall_back(production, static_cast<std::int64_t>(std::ceil(each)));
  fall_back(beta, lattice_adapter::critical_beta);
}

void Setup::declare(Problem& problem) const {
  problem.outputs(result_specs(*this));
  problem.outputs({spins.shaped({walkers, size, lattice.row_words()})});
  problem.units(walkers, "walkers");
  problem.random_stream = muca::Stream::name;
  const muca::Walk typical = typical_updates(settings());
  const auto each = static_cast<double>(typical.thermalising + typical.measured);
  const double flips = each * static_cast<double>(walkers);
  problem.common.work = {flips, "flips/s", {{resource::integer, Philox::multiplies / 4.0 * flips}}};
  problem.has_floor = false;
  // A power of two makes whole batches.
  const auto replayed = std::bit_floor(static_cast<std::uint64_t>(64 + replayed_flips / each));
  problem.division.least_sample = std::min<std::int64_t>(replayed, 2 + walkers / 3);
  problem.common.synchronises = true;
  problem.common.repeatable = true;
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    if (implementation.name != "tuned" || size <= gpu::max_tuned_muca_side) return;
    plan = {fmt::format("it takes sizes up to {}, so `paper` runs", gpu::max_tuned_muca_side),
            "paper"};
  };

  declare_checks(*this, problem);
  problem.files = [this](const Arrays& /*inputs*/, const Arrays& outputs) {
    return with_plots(make_tables(*this, outputs), *this);
  };
  problem.port.outputs = {ln_g.shaped({lattice.levels()})};
  problem.port.from_reference = [](const Arrays& /*inputs*/, const Arrays& outputs) {
    return Arrays{{ln_g.name, ln_g.in(outputs)}};
  };
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "The 2D Ising model's density of states, by parallel multicanonical sampling";
  workload.paper =
      "Gross, Zierenberg, Weigel and Janke, \"Massively parallel multicanonical "
      "simulations\", Comput. Phys. Commun. 224, 387, 2018";
  workload.cases<Params, Setup>();
  workload.outputs = {
      ln_g,
      {"ln_g.csv", "The same with its errors, the weights and the counts"},
      {"thermodynamics.csv", "ln Z, energy and specific heat against beta, with errors"},
      {"iterations.csv", "How flat each iteration's histogram was"},
      {"ln_g.svg, thermodynamics.svg, iterations.svg", "Plots of those tables"},
      ln_weights,
      histograms,
      blocks,
      spins};
  workload.observables = {{"ln_g_error", "The largest distance from the exact ln g"},
                          {"ln_z, energy, specific_heat", "For one site, at beta"},
                          {"iterations", "Until convergence"}};
  workload.implementations = {
      serial("reference", "Batches of 64 walkers in step, in vector instructions"),
      on_gpu("tuned", "Lattices of bits, thresholds and histogram in shared memory"),
      paper_design("paper", "Lattices of bytes and the histogram in global memory").witness(8)};
  workload.bind("reference", [](const Setup& setup, const Bindings& bindings) {
    if (bindings.units.size() < setup.walkers) return make_sample(setup, bindings);
    return make_sampler(setup, bindings,
                        reference::make_walkers(setup.settings(), spins(bindings).data()));
  });
  workload.porting = {.outputs = {{ln_g.name, "As above"}}, .estimates = {{ln_g.name, 0.01}}};
}

}  // namespace reprise::harness::muca_adapter
