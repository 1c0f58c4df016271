#include "harness/workloads/anneal/plots.hpp"
#include "reference/anneal/analysis.hpp"
#include "reference/anneal/serial.hpp"

namespace reprise::harness::anneal_adapter {
namespace {

constexpr double max_steps = 1e6;
// The stream counts a run's sweeps in 32 bits.
constexpr double max_sweeps = 4e9;
constexpr std::int64_t least_sample_replicas = 32;
constexpr double sample_flips_per_replica = 4e6;

double flips_per_replica(const Settings& settings) {
  return static_cast<double>(settings.sweeps) * static_cast<double>(settings.lattice().sites());
}

// An estimate: the runners count their own. The multiplications are the generators'.
Work work_of(const Settings& settings) {
  const double flips = flips_per_replica(settings) * static_cast<double>(settings.replicas) *
                       static_cast<double>(settings.max_steps()) * settings.runs;
  double multiplies = Philox::multiplies / 4.0;
  if (settings.coding == Coding::multi_spin)
    multiplies = (multiplies + anneal::Stream::early_planes) / 32;
  if (settings.coding == Coding::multi_spin_lcg) multiplies = (multiplies + 31) / 32;
  return {flips, "flips/s", {{resource::integer, multiplies * flips}}};
}

// A step is a temperature. With adaptive steps it ends early, and those that are left do nothing.
class Annealer : public Stepper {
 public:
  Annealer(const Settings& settings, const Bindings& bindings, const MakePopulation& make,
           bool is_sample)
      : Stepper(settings.runs * (settings.max_steps() + 1), bindings),
        settings_(settings),
        population_(make(settings, record_of(bindings))),
        is_sample_(is_sample) {
    keep_outputs();
    keep(
        "histogram", [this] { return Array::of({std::ssize(course_.levels)}, course_.levels); },
        [this](const Array& saved) {
          const auto counts = saved.values<std::uint32_t>();
          course_.levels.assign(counts.begin(), counts.end());
        });
  }

  void finish() override {
    population_->finish();
    anneal::Table rows(steps());
    for (int run = 0; run < std::ssize(course_.tables); ++run)
      std::ranges::copy(course_.tables[run], rows.begin() + anneal::Step{run}.row(settings_));
    bindings_.copy(table(bindings_).data(), rows.data(),
                   std::ssize(std::as_bytes(std::span(rows))));
  }

  std::optional<double> work_done() const override {
    // A sample is credited with its last word's idle bits, which a large population does not
    // notice.
    const double word = is_sample_ && settings_.coding == Coding::multi_spin ? 32 : 1;
    double swept = 0;
    for (const anneal::Table& rows : course_.tables) {
      for (const anneal::Row& row : std::span(rows).subspan(1))
        swept += word * std::ceil(row.replicas / word);
    }
    return swept * flips_per_replica(settings_);
  }

 private:
  void start() override {
    course_ = {};
    population_->clear();
  }
  void take_steps(std::int64_t /*first*/, std::int64_t count) override {
    for (; count > 0 && !course_.is_over(settings_); --count) {
      take_step(settings_, *population_, course_);
      progress(course_.share_done(settings_));
    }
  }
  void before_saving() override { finish(); }
  void after_loading(const Arrays& state) override {
    course_.tables = tables_of(settings_, table(state));
    std::erase_if(course_.tables, [](const anneal::Table& rows) { return rows.empty(); });
    population_->restore(
        course_.tables.empty() ? 0 : std::llround(course_.tables.back().back().replicas));
  }

  Settings settings_;
  std::unique_ptr<anneal::Population> population_;
  bool is_sample_;
  anneal::Course course_;
};

}  // namespace

// Fewer replicas, a few words for each unit, and coarser steps over the same temperatures.
Settings sample_of(Settings settings, const Units& sample) {
  const std::int64_t each = settings.coding == Coding::single_spin ? 8 : 128;
  settings.replicas =
      std::min(settings.replicas, std::max(least_sample_replicas, each * sample.size()));
  const double steps = std::ceil(sample_flips_per_replica / flips_per_replica(settings));
  settings.dbeta = settings.beta / std::min(steps, static_cast<double>(settings.max_steps()));
  settings.overlap.reset();
  settings.runs = 1;
  return settings;
}

std::unique_ptr<Runner> make_annealer(const Setup& setup, Coding coding, const Bindings& bindings,
                                      const MakePopulation& make) {
  const Settings settings = setup.settings(coding);
  const bool is_sample = bindings.units.size() < setup.units();
  return std::make_unique<Annealer>(is_sample ? sample_of(settings, bindings.units) : settings,
                                    bindings, make, is_sample);
}

Setup::Setup(const Request& request) : Params(request), seed(request.seed) {
  lattice_adapter::even_size(size);
  const auto steps = static_cast<double>(settings(coding).max_steps());
  if (steps > max_steps)
    throw InputError(fmt::format("beta / dbeta gives {:.3g} steps, and the limit is 1e6", steps));
  if (steps * static_cast<double>(sweeps) > max_sweeps)
    throw InputError(fmt::format("sweeps times {} steps is over the limit of 4e9", steps));
}

void Setup::declare(Problem& problem) const {
  const Settings own = settings(coding);
  const Shape record{runs, own.max_steps() + 1, own.capacity()};
  problem.outputs({table.shaped({runs, own.max_steps() + 1, table_columns}), levels.shaped(record),
                   parents.shaped(record),
                   spins.shaped({own.capacity(), size, own.lattice().row_words()})});
  problem.units(units(), unit_width() == 1 ? "lineages" : "words of 32 lineages");
  problem.division.least_sample = least_sample();
  problem.has_floor = false;
  problem.random_stream = anneal::Stream::name;
  problem.common.synchronises = true;
  problem.common.repeatable = true;
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    plan.work = work_of(settings(coding_of(implementation)));
    if (implementation.role == Role::peer && coding == Coding::multi_spin)
      plan = {.unsupported = "the reference is already that"};
  };

  declare_checks(*this, problem);
  problem.files = [this, own](const Arrays& /*inputs*/, const Arrays& outputs) {
    const History history = history_of(own, outputs);
    return history.well_formed() ? with_plots(make_tables(*this, history), *this)
                                 : Problem::Files();
  };
  problem.port.outputs = {{"ln_z", {DType::f64, {}}}};
  problem.port.from_reference = [own](const Arrays& /*inputs*/, const Arrays& outputs) -> Arrays {
    const anneal::Row last = weighted_average(own, tables_of(own, table(outputs))).back();
    return {{"ln_z", Array::of<double>({}, {-last.beta_f})}};
  };
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "Population annealing of the 2D Ising model";
  workload.paper =
      "Barash, Weigel, Borovsky, Janke and Shchur, \"GPU accelerated population annealing "
      "algorithm\", Comput. Phys. Commun. 220, 341, 2017";
  workload.cases<Params, Setup>();
  workload.outputs = {
      {"table.csv", "The paper's ten columns at each temperature, averaged over the runs"},
      {"runs.csv", "The same for each run, if there are several"},
      {"families.csv", "Family statistics, the effective population size and each step's overlap"},
      {"reweighted.csv", "Thermodynamics between the steps, by multi-histogram reweighting"},
      {"ln_g.csv", "The density of states behind that"},
      {"table.svg, families.svg, ln_g.svg", "Plots of those tables"},
      table,
      levels,
      parents,
      spins};
  workload.observables = {
      {"ln_z", "For one site. Like the others, it is at the last beta"},
      {"energy, specific_heat, entropy", "For one site"},
      {"abs_m, m2, m4", "Moments of the magnetisation"},
      {"steps", "Temperatures after beta = 0"},
      {"families, rho_t",
       "The first run's surviving families, and R times the sum of their squared shares"}};
  workload.implementations = {
      serial("reference", "The case's coding, in vector instructions"),
      peer("cpu-multi-spin", Processor::cpu,
           "The faster coding on the CPU, as the baseline of a single-spin case"),
      on_gpu("tuned", "A group of replicas stays in shared memory for all its sweeps"),
      paper_design("paper", "Spins in global memory, and a random number for each").witness(3)};
  workload.bind("reference", [](const Setup& setup, const Bindings& bindings) {
    return make_annealer(setup, setup.coding, bindings, reference::make_population);
  });
  workload.bind("cpu-multi-spin", [](const Setup& setup, const Bindings& bindings) {
    return make_annealer(setup, Coding::multi_spin, bindings, reference::make_population);
  });
  workload.porting = {.outputs = {{"ln_z", "For one site, at the last beta"}},
                      .estimates = {{"ln_z", 0.003}}};
}

}  // namespace reprise::harness::anneal_adapter
