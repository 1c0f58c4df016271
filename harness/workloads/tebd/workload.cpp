#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/workloads/tebd/evolver.hpp"

namespace reprise::harness {
namespace tebd_adapter {
namespace {

class Evolution : public Problem {
 public:
  explicit Evolution(Setup setup) : setup_(std::move(setup)), updates_(count_updates()) {}

  Specs input_specs() const override { return tebd_adapter::input_specs(setup_); }
  Arrays make_inputs() override { return tebd_adapter::make_inputs(setup_); }
  Division division() const override {
    return {.kind = Division::Kind::steps,
            .count = setup_.schedule.steps(),
            .noun = "steps",
            .window = window_of(setup_)};
  }
  Verdict judge(const Evidence& evidence) const override {
    return judge_evolution(setup_, evidence);
  }

  Review review(const Specimen& specimen) override {
    return review_evolution(setup_, specimen, [](const Setup& variant) {
      return std::make_unique<Evolution>(variant);
    });
  }

  Specs port_outputs() const override {
    const ArraySpec column{DType::f64, {setup_.schedule.rows(), setup_.sets()}};
    return {{"energy", column}, {"staggered_sz", column}};
  }
  Arrays in_port_terms(const Arrays& inputs, const Arrays& outputs) const override {
    return gauge_free_history(setup_, inputs, outputs);
  }
  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    return judge_ported_evolution(setup_, evidence, precision);
  }

  Plan plan(const Implementation& implementation) const override {
    const bool on_gpu = implementation.processor == Processor::gpu;
    // A run queues too many launches to wait behind the spin gate.
    Plan plan{.outputs = output_specs(setup_),
              .work = work(),
              .synchronises = on_gpu,
              .repeatable = on_gpu};
    if (!on_gpu) {
      plan.set_up = [this](const Bindings& bindings) {
        return make_evolver(setup_, bindings, serial_engine(setup_, bindings));
      };
    } else if constexpr (built_with_cuda) {
      plan.set_up = [this, papers_svd = implementation.from_paper](const Bindings& bindings) {
        return make_evolver(setup_, bindings, gpu_engine(setup_, papers_svd, bindings));
      };
    }
    return plan;
  }

  std::map<std::string, std::string> tables(const Arrays& inputs,
                                            const Arrays& outputs) const override {
    const Array history = history_of(setup_, inputs, outputs).clone();
    const char* coupling = setup_.couplings.empty() ? "" : setup_.model == "ising" ? "g," : "jz,";
    std::string readings =
        fmt::format("set,{}time,energy,staggered_sz,entropy,discarded_weight\n", coupling);
    std::string spins = fmt::format("set,{}time,site,sz,sx\n", coupling);
    const double start =
        static_cast<double>(setup_.head_start) * setup_.schedule.stages().front().dt;
    for (std::int64_t set = 0; set < setup_.sets(); ++set) {
      const std::string label = setup_.couplings.empty()
                                    ? fmt::to_string(set)
                                    : fmt::format("{},{}", set, setup_.couplings[set]);
      for (std::int64_t row = 0; row < setup_.schedule.rows(); ++row) {
        const std::string key =
            fmt::format("{},{:.12g}", label, start + setup_.schedule.time_of_row(row));
        const std::int64_t at = row * setup_.sets() + set;
        if (row + 1 == setup_.schedule.rows())
          history.values<double>()[4 * at + 2] = final_entropy(setup_, history, outputs, set);
        readings += fmt::format("{},{}\n", key,
                                fmt::join(history.values<double>().subspan(4 * at, 4), ","));
        for (int site = 0; site < setup_.lx && !setup_.square; ++site) {
          const auto spin =
              outputs.at("spins").values<double>().subspan(2 * (at * setup_.lx + site), 2);
          spins += fmt::format("{},{},{}\n", key, site, fmt::join(spin, ","));
        }
      }
    }
    if (setup_.square) return {{"history.csv", readings}};
    return {{"history.csv", readings}, {"spins.csv", spins}};
  }

 private:
  double count_updates() const {
    double updates = 0;
    for (std::int64_t step = 0; step < setup_.schedule.steps(); ++step) {
      for (const tebd::Layer& layer : setup_.layers(step)) {
        updates += setup_.square ? setup_.square_shape().bonds_in_layer(layer.bonds)
                                 : setup_.chain_shape().bonds_in_layer(layer.bonds);
      }
    }
    return updates * static_cast<double>(setup_.sets());
  }

  // The bond dimensions that a run will reach are not known beforehand, so nor are its operations.
  Work work() const { return {updates_, "bonds/s"}; }

  Setup setup_;
  double updates_;
};

}  // namespace
}  // namespace tebd_adapter

Workload tebd_workload() {
  return {
      .name = "tebd",
      .summary = "Quantum spin lattices in real and imaginary time, on the batched SVD",
      .paper =
          "Our reading of the application in Huang, Yu, Liu, Zhang and Zhao, \"A Batched Jacobi "
          "SVD "
          "Algorithm on GPUs and Its Application to Quantum Lattice Systems\", PDCAT 2021",
      .parameters = tebd_adapter::parameters(),
      .inputs = {{"terms", "Each set's bond terms: first, inner and last"},
                 {"gates", "Their exponentials, for half and whole steps of each stage"},
                 {"tensors", "The state to start from"},
                 {"weights", "Its Schmidt values"},
                 {"dims", "For a chain, its bond dimensions"},
                 {"losses", "The weight that it has lost so far"}},
      .outputs = {{"history.csv",
                   "Energy, staggered_sz, entropy and discarded weight against time"},
                  {"spins.csv", "For a chain, each site's Sz and Sx against time"},
                  {"tensors", "The final state, padded with zeros to chi"},
                  {"weights", "Its Schmidt values, or its bonds' weights"},
                  {"dims", "For a chain, its bond dimensions"},
                  {"losses",
                   "Each bond's discarded weight, and the part lost between equal values"},
                  {"history, spins", "For a chain, the two tables as arrays"},
                  {"past_*", "For a square, the state at each measurement"}},
      .observables = {{"energy",
                       "Of the whole lattice. Like the others, it is the first set's, at the end"},
                      {"staggered_sz", "The mean of Sz with the signs of the Neel state"},
                      {"entropy", "At the middle cut"},
                      {"discarded_weight", "Summed over all updates"},
                      {"energy_per_site", "For a square"},
                      {"energy_above_ground",
                       "In imaginary time, where the ground state is known exactly"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false,
                           "One bond at a time, with LAPACK's SVD"},
                          {.name = "tuned", .summary = "Each layer as one batch of the tuned SVD"},
                          {.name = "fused",
                           .from_paper = true,
                           .summary = "The same on the paper's fused SVD"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t /*seed*/) {
            return std::make_unique<tebd_adapter::Evolution>(tebd_adapter::Setup(parameters));
          },
      .porting =
          {.outputs =
               {{"energy",
                 "(rows, sets): at the start, after every measure_every steps, and at the end"},
                {"staggered_sz", "The same"}},
           .sizes = {"sets", "steps", "sites"}},
      .also_shown = {"energy_above_ground", "entropy", "staggered_sz", "discarded_weight"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::tebd_workload();
}
