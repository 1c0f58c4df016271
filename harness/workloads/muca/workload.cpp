#include <algorithm>

#include "gpu/muca/limits.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/muca/outputs.hpp"
#include "harness/workloads/muca/setup.hpp"
#include "reference/muca/serial.hpp"

namespace reprise::harness {
namespace muca_adapter {
namespace {

using muca::Settings;

// In units of N^2.25 updates, over all walkers.
constexpr double default_production = 10000;
constexpr double typical_iteration = 25000;
// The walk on which the reference is timed, when the whole would take it too long.
constexpr std::int64_t sample_walkers = 256;
constexpr std::int64_t sample_flips = 30'000'000;

std::vector<Parameter> parameters() {
  return {
      integer_parameter("size", "8", 4, 128, "The side of the periodic square lattice; even"),
      integer_parameter("walkers", "256", 1, 1e9,
                        "Lattices that share the weights and the histogram"),
      integer_parameter(
          "production", "", 0, 1e12,
          "Measured updates of each walker after convergence. Unset: 10000 N^2.25 in all"),
      integer_parameter("iterations", "1000", 1, 1e5, "A run that needs more fails"),
      real_parameter("flatness", "1e-4", 1e-6, 1,
                     "The Kullback-Leibler distance from a flat histogram that ends the iteration"),
      real_parameter("beta", "", -100, 100,
                     "The inverse temperature of the observables. Unset: the critical one"),
      real_parameter("beta_to", "1", -100, 100,
                     "The end of thermodynamics.csv, which starts at beta = 0"),
      integer_parameter("points", "201", 2, 1e5, "Its rows"),
      lattice_adapter::margin_parameter()};
}

Setup read_setup(Parameters& parameters, std::uint64_t seed) {
  Settings settings{.size = lattice_adapter::even_size(parameters),
                    .walkers = parameters.integer("walkers"),
                    .max_iterations = static_cast<int>(parameters.integer("iterations")),
                    .flatness = parameters.real("flatness"),
                    .seed = seed};
  if (!parameters.has("production")) {
    const double each =
        default_production * settings.crossing_updates() / static_cast<double>(settings.walkers);
    parameters.resolve("production", static_cast<std::int64_t>(std::ceil(each)));
  }
  if (!parameters.has("beta")) parameters.resolve("beta", lattice_adapter::critical_beta);
  settings.production = parameters.integer("production");
  return {settings, parameters.real("beta"), lattice_adapter::margin_of(parameters)};
}

// Some walkers accept every other flip for a while. The last update is counted.
std::unique_ptr<Runner> make_sample(Settings settings, const Bindings& bindings) {
  settings.walkers = std::min(settings.walkers, sample_walkers);
  const std::shared_ptr walkers = reference::make_walkers(
      settings, bindings.outputs.at("spins").values<std::uint32_t>().data());
  const muca::Walk walk{
      {settings.seed},
      sample_flips / settings.walkers,
      1,
      std::vector<std::uint32_t>(muca::flip_kinds * settings.lattice().levels(), 1U << 31)};
  return make_counting_runner([=](const Progress&) {
    walkers->randomise(walk.stream);
    std::ranges::copy(walkers->take(walk),
                      bindings.outputs.at("histograms").values<std::int64_t>().begin());
    return static_cast<double>(settings.walkers * (walk.thermalising + walk.measured));
  });
}

Check check_sample(const Settings& settings, const Arrays& outputs) {
  const lattice::Lattice lattice = settings.lattice();
  muca::Histogram levels(lattice.levels());
  for (std::int64_t walker = 0; walker < std::min(settings.walkers, sample_walkers); ++walker) {
    ++levels[lattice_adapter::level_of(
        lattice, &outputs.at("spins").values<std::uint32_t>()[walker * lattice.words()])];
  }
  const auto counted = outputs.at("histograms").values<std::int64_t>().first(lattice.levels());
  return lattice_adapter::check_exact_values<std::int64_t>(
      "the levels reached", Against::oracle, {counted.begin(), counted.end()}, levels);
}

class Sampling : public Problem {
 public:
  Sampling(Parameters& parameters, std::uint64_t seed)
      : setup_(read_setup(parameters, seed)), betas_(parameters.integer("points")) {
    for (std::size_t i = 0; i < betas_.size(); ++i) {
      betas_[i] = parameters.real("beta_to") * static_cast<double>(i) /
                  static_cast<double>(betas_.size() - 1);
    }
  }

  Specs input_specs() const override { return {}; }
  Arrays make_inputs() override { return {}; }
  Division division() const override {
    return {Division::Kind::units, settings_.walkers, "walkers"};
  }
  std::string random_stream() const override { return muca::Stream::name; }

  Specs port_outputs() const override {
    return {{"ln_g", {DType::f64, {settings_.lattice().levels()}}}};
  }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    return {{"ln_g", outputs.at("ln_g")}};
  }

  Plan plan(const Implementation& implementation) const override {
    if (implementation.name == "tuned" && settings_.size > gpu::max_tuned_muca_side) {
      return {.unsupported =
                  fmt::format("it takes sizes up to {}, so `paper` runs", gpu::max_tuned_muca_side),
              .stand_in = "paper"};
    }
    return {.outputs = output_specs(settings_),
            .work = work(),
            .synchronises = true,
            .repeatable = true,
            .set_up = [this, implementation](const Bindings& bindings) {
              return bindings.units.size() < settings_.walkers
                         ? make_sample(settings_, bindings)
                         : make_sampler(settings_, implementation, bindings);
            }};
  }

  Verdict judge(const Evidence& evidence) const override {
    if (evidence.expected == nullptr && evidence.units.size() < settings_.walkers) {
      return {.checks = {check_sample(settings_, evidence.outputs)}};
    }
    return judge_sampling(setup_, evidence);
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    return make_tables(settings_, outputs, betas_);
  }

 private:
  // An estimate, from about a hundred iterations: the runners count their own.
  Work work() const {
    const double crossing = settings_.crossing_updates();
    const double each =
        3000 * static_cast<double>(settings_.lattice().sites()) +
        (settings_.production > 0 ? crossing + static_cast<double>(settings_.production) : 0);
    const double flips =
        typical_iteration * crossing + each * static_cast<double>(settings_.walkers);
    return {flips, "flips/s", {{resource::integer, Philox::multiplies / 4.0 * flips}}};
  }

  Setup setup_;
  const Settings& settings_ = setup_.settings;
  std::vector<double> betas_;
};

}  // namespace
}  // namespace muca_adapter

Workload muca_workload() {
  return {
      .name = "muca",
      .summary = "The 2D Ising model's density of states, by parallel multicanonical sampling",
      .paper =
          "Gross, Zierenberg, Weigel and Janke, \"Massively parallel multicanonical "
          "simulations\", Comput. Phys. Commun. 224, 387, 2018",
      .parameters = muca_adapter::parameters(),
      .outputs =
          {{"ln_g",
            "For E = -2 N + 4 k, k = 0 to N, normalised to 2^N states; -inf where there are none"},
           {"ln_g.csv", "The same with its errors, the weights and the counts"},
           {"thermodynamics.csv", "ln Z, energy and specific heat against beta, with errors"},
           {"iterations.csv", "How flat each iteration's histogram was"},
           {"ln_weights", "The final weights"},
           {"histograms", "Each iteration's, padded with zeros"},
           {"blocks", "The production run's histograms"},
           {"spins", "The walkers' last lattices, a bit for each spin"}},
      .observables = {{"ln_g_error", "The largest distance from the exact ln g"},
                      {"ln_z, energy, specific_heat", "For one site, at beta"},
                      {"iterations", "Until convergence"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false,
                           "64 walkers in step, on one core"},
                          {.name = "tuned",
                           .summary =
                               "Lattices of bits, thresholds and histogram in shared memory"},
                          {.name = "paper",
                           .from_paper = true,
                           .summary = "Lattices of bytes and the histogram in global memory"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return std::make_unique<muca_adapter::Sampling>(parameters, seed);
          },
      .porting = {.outputs = {{"ln_g", "As above"}}, .estimates = {{"ln_g", 0.01}}}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::muca_workload();
}
