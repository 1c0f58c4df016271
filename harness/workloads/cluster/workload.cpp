#include "harness/workloads/cluster/setup.hpp"
#include "reference/cluster/serial.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

class Chains : public Stepper {
 public:
  Chains(const Setup& setup, const Bindings& bindings,
         std::function<void(const cluster::Sweeps&)> sweep)
      : Stepper(setup.steps(), bindings),
        sweep_(std::move(sweep)),
        all_{{spins(bindings), {setup.chains(), setup.lattice.sites()}},
             {tallies(bindings), {setup.steps(), setup.chains()}}} {
    keep_rows(tallies.name, [this] { return done_; });
    if (setup.correlations) {
      all_.waves = waves(bindings).data();
      all_.axis_tallies = {axis_tallies(bindings),
                           {setup.steps(), setup.chains(), setup.lattice.dimensions}};
      keep_rows(axis_tallies.name, [this] { return done_; });
    }
    keep_outputs();
  }

 private:
  void start() override {
    bindings_.copy(all_.spins.data(), first_spins(bindings_).data(), all_.spins.size());
  }
  void take_steps(std::int64_t first, std::int64_t count) override {
    sweep_(all_.part(first, count));
  }
  void after_loading(const Arrays& state) override { done_ = tallies.in(state).spec().shape[0]; }

  std::function<void(const cluster::Sweeps&)> sweep_;
  cluster::Sweeps all_;
};

auto on_cpu(void (*sweep)(const cluster::Sweeps&, const cluster::Ensemble&, cluster::Workspace&)) {
  return [sweep](const Setup& setup, const Bindings& bindings) {
    return make_chains(
        setup, bindings,
        [sweep, ensemble = setup.ensemble(bindings.inputs), workspace = cluster::Workspace()](
            const cluster::Sweeps& sweeps) mutable { sweep(sweeps, ensemble, workspace); });
  };
}

}  // namespace

std::unique_ptr<Runner> make_chains(const Setup& setup, const Bindings& bindings,
                                    std::function<void(const cluster::Sweeps&)> sweep) {
  return std::make_unique<Chains>(setup, bindings, std::move(sweep));
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "Swendsen-Wang updates of Ising, Potts, clock and XY models in 2D and 3D";
  workload.paper =
      "Komura and Okabe, \"CUDA programs for the GPU computing of the Swendsen-Wang "
      "multi-cluster spin flip algorithm\", Comput. Phys. Commun. 185, 1038, 2014";
  workload.cases<Params, Setup>();
  workload.inputs = {first_spins, thresholds, directions, waves};
  workload.outputs = {{"scan.csv", "The observables and their errors at each temperature"},
                      {"scan.svg", "Their plots against beta, for several temperatures"},
                      {"series.svg", "The first chain's energy and order parameter at each sweep"},
                      spins,
                      {"spins.png", "The first chain's: its first layer, up to 1024 x 1024 sites"},
                      tallies,
                      axis_tallies};
  workload.observables = {
      {"energy", "For one site. Like the others, it is the first temperature's"},
      {"specific_heat", "beta^2 (<E^2> - <E>^2) / N"},
      {"abs_m, m2, m4", "Moments of the order parameter"},
      {"moment_ratio", "<m^4> / <m^2>^2"},
      {"autocorrelation_time", "The energy's, integrated, in sweeps"},
      {"susceptibility", "beta N (<m^2> - <|m|>^2)"},
      {"correlation_length",
       "The second-moment one, along the longest side. Unequal sides add correlation_length_x and "
       "so on"},
      {"helicity_modulus",
       "Of xy and clock, likewise: <sum cos - beta (sum sin)^2> / N, over one axis's bonds"}};
  workload.also_shown = {"correlation_length", "helicity_modulus"};
  workload.implementations = {
      serial("reference", "Union-find with path halving"),
      serial("simd", "Bonds and first labels in vector instructions, and union-find for the rest"),
      on_gpu("tuned", "Runs of sites, joined in shared memory and then across tiles"),
      paper_design("komura", "Komura's labelling of 2015, with no iteration"),
      paper_design("kalentev", "Label equivalence in one array"),
      paper_design("hawick", "Label equivalence in two arrays")};
  workload.bind("reference", on_cpu(reference::swendsen_wang));
  workload.bind("simd", on_cpu(reference::simd::swendsen_wang));
  workload.porting = {
      .outputs = {{"energy",
                   "For one site at beta: the mean over the measured sweeps, or each sweep's"}},
      .estimates = {{"energy", 0.02}}};
}

}  // namespace reprise::harness::cluster_adapter
