#include "gpu/muca/limits.hpp"
#include "harness/workloads/muca/setup.hpp"
#include "reference/muca/serial.hpp"

namespace reprise::harness::muca_adapter {
namespace {

// In units of N^2.25 updates, over all walkers.
constexpr double default_production = 10000;
constexpr double typical_iteration = 25000;
constexpr std::int64_t sample_flips = 30'000'000;

// Some walkers accept every other flip for a while. The last update is counted.
std::unique_ptr<Runner> make_sample(muca::Settings settings, const Bindings& bindings) {
  settings.walkers = std::min(settings.walkers, sample_walkers);
  const std::shared_ptr walkers = reference::make_walkers(settings, spins(bindings).data());
  const muca::Walk walk{
      {settings.seed},
      sample_flips / settings.walkers,
      1,
      std::vector<std::uint32_t>(muca::flip_kinds * settings.lattice().levels(), 1U << 31)};
  return make_counting_runner([=](const Progress&) {
    walkers->randomise(walk.stream);
    std::ranges::copy(walkers->take(walk), histograms(bindings).begin());
    return static_cast<double>(settings.walkers * (walk.thermalising + walk.measured));
  });
}

// An estimate, from about a hundred iterations: the runners count their own.
Work work_of(const muca::Settings& settings) {
  const double crossing = settings.crossing_updates();
  const double each =
      3000 * static_cast<double>(settings.lattice().sites()) +
      (settings.production > 0 ? crossing + static_cast<double>(settings.production) : 0);
  const double flips = typical_iteration * crossing + each * static_cast<double>(settings.walkers);
  return {flips, "flips/s", {{resource::integer, Philox::multiplies / 4.0 * flips}}};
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
  problem.common.work = work_of(settings());
  problem.common.synchronises = true;
  problem.common.repeatable = true;
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    if (implementation.name != "tuned" || size <= gpu::max_tuned_muca_side) return;
    plan = {fmt::format("it takes sizes up to {}, so `paper` runs", gpu::max_tuned_muca_side),
            "paper"};
  };

  declare_checks(*this, problem);
  problem.files = [this](const Arrays& /*inputs*/, const Arrays& outputs) {
    return make_tables(*this, outputs);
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
      ln_weights,
      histograms,
      blocks,
      spins};
  workload.observables = {{"ln_g_error", "The largest distance from the exact ln g"},
                          {"ln_z, energy, specific_heat", "For one site, at beta"},
                          {"iterations", "Until convergence"}};
  workload.implementations = {
      serial("reference", "64 walkers in step, on one core"),
      on_gpu("tuned", "Lattices of bits, thresholds and histogram in shared memory"),
      paper_design("paper", "Lattices of bytes and the histogram in global memory")};
  workload.bind("reference", [](const Setup& setup, const Bindings& bindings) {
    if (bindings.units.size() < setup.walkers) return make_sample(setup.settings(), bindings);
    return make_sampler(setup, bindings,
                        reference::make_walkers(setup.settings(), spins(bindings).data()));
  });
  workload.porting = {.outputs = {{ln_g.name, "As above"}}, .estimates = {{ln_g.name, 0.01}}};
}

}  // namespace reprise::harness::muca_adapter
