#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/cluster/series.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/cluster/serial.hpp"

namespace reprise::harness {
namespace cluster_adapter {
namespace {

// The state lives in the outputs.
class Chains : public Stepper {
 public:
  Chains(const Setup& setup, Bindings bindings, Sweeps sweeps)
      : Stepper(setup.steps()),
        setup_(setup),
        bindings_(std::move(bindings)),
        sweeps_(std::move(sweeps)) {}

  void initialise() override {
    bindings_.copy(spins_.data, bindings_.inputs.at("start").data, spins_.spec.bytes());
    done_ = 0;
  }

  void advance(std::int64_t steps) override {
    sweeps_(spins_.values<std::uint8_t>().data(), done_, steps, tallies_ + done_ * setup_.chains());
    done_ += steps;
  }

  void finish() override {}

  Arrays save() override {
    Specs specs = setup_.output_specs();
    specs.at("tallies").shape[0] = done_;
    Arrays state = allocate(specs);
    for (const auto& [name, array] : state) {
      if (done_ > 0 || name == "spins")
        bindings_.copy(array.data(), bindings_.outputs.at(name).data, array.spec().bytes());
    }
    return state;
  }

  void load(const Arrays& state) override {
    done_ = state.at("tallies").spec().shape[0];
    for (const auto& [name, array] : state) {
      if (done_ > 0 || name == "spins")
        bindings_.copy(bindings_.outputs.at(name).data, array.data(), array.spec().bytes());
    }
  }

 private:
  const Setup& setup_;
  Bindings bindings_;
  Sweeps sweeps_;
  ArrayView spins_ = bindings_.outputs.at("spins");
  cluster::Tally* tallies_ = static_cast<cluster::Tally*>(bindings_.outputs.at("tallies").data);
  std::int64_t done_ = 0;
};

class Simulation : public Problem {
 public:
  Simulation(Parameters& parameters, std::uint64_t seed) : setup_(parameters, seed) {}
  explicit Simulation(Setup setup) : setup_(std::move(setup)) {}

  Specs input_specs() const override { return setup_.input_specs(); }
  Arrays make_inputs() override { return setup_.make_inputs(); }
  Division division() const override { return {Division::Kind::steps, setup_.steps(), "sweeps"}; }
  std::string random_stream() const override { return cluster::Ensemble::stream_name; }
  Verdict judge(const Evidence& evidence) const override { return judge_sweeps(setup_, evidence); }
  Review review(const Specimen& specimen) override {
    return review_sweeps(setup_, specimen, [](const Setup& variant) {
      return std::make_unique<Simulation>(variant);
    });
  }

  Specs port_outputs() const override { return {{"energy", {DType::f64, {}}}}; }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    return {{"energy", Array::of<double>(
                           {}, {Series(setup_, outputs.at("tallies"), 0).averages()[0].value})}};
  }

  Plan plan(const Implementation& implementation) const override {
    const double updates = static_cast<double>(setup_.lattice.sites()) *
                           static_cast<double>(setup_.chains()) *
                           static_cast<double>(setup_.steps());
    const bool on_gpu = implementation.processor == Processor::gpu;
    return {.outputs = setup_.output_specs(),
            .work = {updates, "spins/s", {{resource::integer, Philox::multiplies * updates}}},
            .synchronises = on_gpu,
            .repeatable = true,
            .set_up = [this, on_gpu, name = implementation.name](const Bindings& bindings) {
              const cluster::Ensemble ensemble = setup_.ensemble(bindings.inputs);
              Sweeps sweeps = std::bind_front(reference::swendsen_wang, ensemble);
              if constexpr (built_with_cuda) {
                if (on_gpu) sweeps = gpu_sweeps(ensemble, name, bindings);
              }
              return std::make_unique<Chains>(setup_, bindings, sweeps);
            }};
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    std::string scan = "beta,temperature";
    for (const char* name : Series::names) scan += fmt::format(",{0},{0}_error", name);
    scan += '\n';
    for (std::size_t i = 0; i < setup_.betas.size(); ++i) {
      std::vector<double> row{setup_.betas[i], 1 / setup_.betas[i]};
      for (const Estimate& average : Series(setup_, outputs.at("tallies"), i).averages()) {
        row.insert(row.end(), {average.value, average.error});
      }
      scan += lattice_adapter::csv_line(row);
    }
    return {{"scan.csv", scan}, {"spins.png", picture_of(outputs.at("spins"))}};
  }

 private:
  // A corner of the first chain's first layer, with a grey for each state.
  std::string picture_of(const Array& spins) const {
    constexpr int max_side = 1024;
    const int width = std::min(setup_.lattice.lx, max_side);
    const int height = std::min(setup_.lattice.ly, max_side);
    const auto states = spins.values<std::uint8_t>();
    std::vector<std::uint8_t> greys;
    for (std::int64_t y = 0; y < height; ++y) {
      for (const std::uint8_t state : states.subspan(y * setup_.lattice.lx, width)) {
        greys.push_back(static_cast<std::uint8_t>(state * 255 / (setup_.model.q - 1)));
      }
    }
    return encode_png(Array::of<std::uint8_t>({height, width}, greys));
  }
  Setup setup_;
};

}  // namespace
}  // namespace cluster_adapter

Workload cluster_workload() {
  return {
      .name = "cluster",
      .summary = "Swendsen-Wang updates of Ising, Potts, clock and XY models in 2D and 3D",
      .paper =
          "Komura and Okabe, \"CUDA programs for the GPU computing of the Swendsen-Wang "
          "multi-cluster spin flip algorithm\", Comput. Phys. Commun. 185, 1038, 2014",
      .parameters = cluster_adapter::parameters(),
      .inputs = {{"start", "Each chain's first spins: all in state 0"},
                 {"thresholds", "A bond's probability times 2^32, for each temperature"},
                 {"directions", "Each state's cosine and sine, times 2^28"}},
      .outputs = {{"scan.csv", "The observables and their errors at each temperature"},
                  {"spins", "Each chain's last states, from 0 to q - 1"},
                  {"spins.png", "The first chain's: its first layer, up to 1024 x 1024 sites"},
                  {"tallies", "Before each sweep, each chain's sums over bonds and over sites"}},
      .observables = {{"energy", "For one site. Like the others, it is the first temperature's"},
                      {"specific_heat", "beta^2 (<E^2> - <E>^2) / N"},
                      {"abs_m, m2, m4", "Moments of the order parameter"},
                      {"moment_ratio", "<m^4> / <m^2>^2"},
                      {"autocorrelation_time", "The energy's, integrated, in sweeps"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false, "Union-find with path halving"},
           {.name = "tuned",
            .summary = "Runs of sites, joined in shared memory and then across tiles"},
           {.name = "komura",
            .from_paper = true,
            .summary = "Komura's labelling of 2015, with no iteration"},
           {.name = "kalentev", .from_paper = true, .summary = "Label equivalence in one array"},
           {.name = "hawick", .from_paper = true, .summary = "Label equivalence in two arrays"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return std::make_unique<cluster_adapter::Simulation>(parameters, seed);
          },
      .porting = {
          .outputs = {{"energy",
                       "For one site at beta: the mean over the measured sweeps, or each sweep's"}},
          .estimates = {{"energy", 0.02}}}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::cluster_workload();
}
