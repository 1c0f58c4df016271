#include <algorithm>

#include "harness/workloads/anneal/annealer.hpp"
#include "harness/workloads/anneal/judge.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/anneal/analysis.hpp"

namespace reprise::harness {
namespace anneal_adapter {
namespace {

using anneal::Coding;
using anneal::Settings;

constexpr double max_steps = 1e6;
// The stream counts a run's sweeps in 32 bits.
constexpr double max_sweeps = 4e9;
// The size of the run on which serial code is timed, when the whole would take it too long.
constexpr std::int64_t sample_replicas = 64;
constexpr double sample_flips = 3e8;

std::vector<Parameter> parameters() {
  return {
      integer_parameter("size", "16", 4, 8192, "The side of the periodic square lattice; even"),
      integer_parameter("replicas", "2000", 1, 1e9,
                        "The population's target size. Unset: more, until it is in equilibrium"),
      integer_parameter("sweeps", "10", 1, 1e9, "Metropolis sweeps at each temperature"),
      real_parameter("beta", "1", 1e-6, 50, "The last inverse temperature. The first is 0"),
      real_parameter("dbeta", "0.005", 1e-9, 50,
                     "The step in beta or, with overlap, the first step"),
      real_parameter("overlap", "", 0.1, 0.97,
                     "Adapts the steps, to an overlap of energy histograms from this to 0.02 more. "
                     "The paper has 0.85"),
      choice_parameter("coding", {"multi-spin", "single-spin"}, "A bit for each spin, or a byte"),
      integer_parameter("runs", "1", 1, 1e4, "Independent runs, for a weighted average"),
      integer_parameter("passes", "1", 1, 1000, "Of multi-histogram reweighting, for --save"),
      integer_parameter("points", "201", 2, 1e5, "Temperatures in reweighted.csv"),
      lattice_adapter::margin_parameter()};
}

Settings read_settings(const Parameters& parameters, std::uint64_t seed) {
  Settings settings{.size = lattice_adapter::even_size(parameters),
                    .replicas = parameters.integer("replicas"),
                    .sweeps = parameters.integer("sweeps"),
                    .beta = parameters.real("beta"),
                    .dbeta = parameters.real("dbeta"),
                    .runs = static_cast<int>(parameters.integer("runs")),
                    .coding = parameters.text("coding") == "single-spin" ? Coding::single_spin
                                                                         : Coding::multi_spin,
                    .seed = seed};
  if (parameters.has("overlap")) settings.overlap = parameters.real("overlap");
  const auto steps = static_cast<double>(settings.max_steps());
  if (steps > max_steps)
    throw InputError(fmt::format("beta / dbeta gives {:.3g} steps, and the limit is 1e6", steps));
  if (steps * static_cast<double>(settings.sweeps) > max_sweeps) {
    throw InputError(fmt::format("sweeps times {} steps is over the limit of 4e9", steps));
  }
  return settings;
}

// Fewer replicas and coarser steps, over the same temperatures.
Settings sample_of(Settings settings) {
  settings.replicas = std::min(settings.replicas, sample_replicas);
  const double steps = std::ceil(sample_flips / (sample_replicas * flips_per_replica(settings)));
  settings.dbeta = settings.beta / std::min(steps, static_cast<double>(settings.max_steps()));
  settings.overlap.reset();
  settings.runs = 1;
  return settings;
}

class Annealing : public Problem {
 public:
  Annealing(const Parameters& parameters, std::uint64_t seed)
      : settings_(read_settings(parameters, seed)),
        margin_(lattice_adapter::margin_of(parameters)),
        passes_(static_cast<int>(parameters.integer("passes"))),
        points_(parameters.integer("points")),
        are_replicas_given_(parameters.given("replicas")) {}

  Specs input_specs() const override { return {}; }
  Arrays make_inputs() override { return {}; }
  Division division() const override {
    return {Division::Kind::units, settings_.replicas, "lineages"};
  }
  std::string random_stream() const override { return anneal::Stream::name; }

  Specs port_outputs() const override { return {{"ln_z", {DType::f64, {}}}}; }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    return {{"ln_z", Array::of<double>({}, {-anneal::weighted_average(
                                                 settings_, Outcome(settings_, outputs).tables)
                                                 .back()
                                                 .beta_f})}};
  }

  Plan plan(const Implementation& implementation) const override {
    if (implementation.role == Role::peer && settings_.coding == Coding::multi_spin) {
      return {.unsupported = "the reference is already that"};
    }
    return {.outputs = output_specs(settings_),
            .work = work(settings_of(implementation).coding),
            .synchronises = true,
            .repeatable = true,
            .set_up = [this, implementation](const Bindings& bindings) {
              const Settings settings = settings_of(implementation);
              const bool is_sample = bindings.units.size() < settings.replicas;
              return make_annealer(is_sample ? sample_of(settings) : settings, implementation,
                                   is_sample, bindings);
            }};
  }

  Review review(const Specimen& specimen) override {
    if (specimen.units.size() < settings_.replicas) return {};
    const Outcome outcome(settings_, specimen.outputs);
    return outcome.well_formed() ? review_population(outcome, are_replicas_given_) : Review();
  }

  Verdict judge(const Evidence& evidence) const override {
    const Settings settings = settings_of(evidence.implementation);
    const bool sampled = evidence.units.size() < settings.replicas;
    const bool is_sample = sampled && evidence.implementation.processor == Processor::cpu;
    const Outcome outcome(is_sample ? sample_of(settings) : settings, evidence.outputs);
    const bool compared = evidence.expected != nullptr && !sampled;

    Verdict verdict;
    if (compared && settings.coding == settings_.coding)
      lattice_adapter::check_all_exact(evidence, verdict);
    if (!outcome.well_formed()) {
      verdict.checks.push_back(
          check_bound("record", Against::oracle, NAN, {.reason = "its parts fit together"},
                      "the table, levels and parents are unfinished or out of range"));
      return verdict;
    }
    if (verdict.checks.empty()) {
      verdict.checks =
          audit(outcome,
                sampled && !is_sample ? evidence.units : Units(std::vector{settings.replicas - 1}));
    }
    if (is_sample) return verdict;
    std::optional<Outcome> other_stream;
    if (compared && settings.coding != settings_.coding)
      other_stream.emplace(settings_, *evidence.expected);
    judge_statistics(outcome, other_stream ? &*other_stream : nullptr, margin_, verdict);
    return verdict;
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    const Outcome outcome(settings_, outputs);
    if (!outcome.well_formed()) return {};
    return make_tables(outcome, passes_, points_);
  }

 private:
  Settings settings_of(const Implementation& implementation) const {
    Settings settings = settings_;
    if (implementation.role == Role::peer) settings.coding = Coding::multi_spin;
    if (implementation.from_paper && settings.coding == Coding::multi_spin)
      settings.coding = Coding::multi_spin_lcg;
    return settings;
  }

  // An estimate: the runners count their own. The multiplications are the generators'.
  Work work(Coding coding) const {
    const double flips = flips_per_replica(settings_) * static_cast<double>(settings_.replicas) *
                         static_cast<double>(settings_.max_steps()) * settings_.runs;
    const double per_quad = Philox::multiplies / 4.0;
    const double multiplies = coding == Coding::single_spin ? per_quad
                              : coding == Coding::multi_spin
                                  ? (per_quad + anneal::Stream::early_planes) / 32
                                  : (per_quad + 31) / 32;
    return {flips, "flips/s", {{resource::integer, multiplies * flips}}};
  }

  Settings settings_;
  std::optional<double> margin_;
  int passes_;
  std::int64_t points_;
  bool are_replicas_given_;
};

}  // namespace
}  // namespace anneal_adapter

Workload anneal_workload() {
  return {
      .name = "anneal",
      .summary = "Population annealing of the 2D Ising model",
      .paper =
          "Barash, Weigel, Borovsky, Janke and Shchur, \"GPU accelerated population annealing "
          "algorithm\", Comput. Phys. Commun. 220, 341, 2017",
      .parameters = anneal_adapter::parameters(),
      .outputs = {{"table.csv",
                   "The paper's ten columns at each temperature, averaged over the runs"},
                  {"runs.csv", "The same for each run, if there are several"},
                  {"families.csv",
                   "Family statistics, the effective population size and each step's overlap"},
                  {"reweighted.csv",
                   "Thermodynamics between the steps, by multi-histogram reweighting"},
                  {"ln_g.csv", "The density of states behind that"},
                  {"table", "Each run's table, padded with zeros"},
                  {"levels", "Each replica's (E + 2 N) / 4 at each step, or -1 in an empty slot"},
                  {"parents", "The slot that it came from"},
                  {"spins", "The last run's final lattices, a bit for each spin"}},
      .observables =
          {{"ln_z", "For one site. Like the others, it is at the last beta"},
           {"energy, specific_heat, entropy", "For one site"},
           {"abs_m, m2, m4", "Moments of the magnetisation"},
           {"steps", "Temperatures after beta = 0"},
           {"families, rho_t",
            "The first run's surviving families, and R times the sum of their squared shares"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false,
                           "The case's coding, on one core"},
                          {"cpu-multi-spin", Role::peer, Processor::cpu, false,
                           "The faster coding on one core, as the baseline of a single-spin case"},
                          {.name = "tuned",
                           .summary =
                               "A group of replicas stays in shared memory for all its sweeps"},
                          {.name = "paper",
                           .from_paper = true,
                           .summary = "Spins in global memory, and a random number for each"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return std::make_unique<anneal_adapter::Annealing>(parameters, seed);
          },
      .porting = {.outputs = {{"ln_z", "For one site, at the last beta"}},
                  .estimates = {{"ln_z", 0.003}}}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::anneal_workload();
}
