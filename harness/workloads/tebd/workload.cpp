#include <fmt/format.h>

#include "harness/core/arrays/npy_header.hpp"
#include "harness/core/support/host.hpp"
#include "harness/workloads/tebd/plots.hpp"
#include "harness/workloads/tebd/setup.hpp"
#include "reference/svd/batch.hpp"
#include "reference/tebd/sectors.hpp"
#include "reference/tebd/serial.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

using tebd::Method;

// With smaller two-site matrices, `gram` gains too little to be worth a run.
constexpr int least_gram_side = 128;

// A head start, a saved start and another implementation's states come from dense decompositions.
Arrays sorted_into_sectors(const tebd::Evolution& evolution, Arrays state) {
  for (const char* name : {tensors.name, weights.name}) state.at(name) = state.at(name).clone();
  evolution.with_scalar(
      [&]<class T>(T) { tebd::sort_into_sectors(state_in<T>(state).chain(evolution)); });
  return state;
}

// The state lives in the outputs. Those that are no inputs have a row for each measurement.
class Evolver : public Stepper {
 public:
  Evolver(const tebd::Evolution& evolution, const Bindings& bindings,
          std::function<void(tebd::Steps)> evolve, Method method)
      : Stepper(evolution.schedule.steps(), bindings),
        evolution_(evolution),
        evolve_(std::move(evolve)),
        method_(method) {
    const auto written = [this, &schedule = evolution.schedule]() -> std::int64_t {
      return done_ == 0 ? 0 : schedule.row_after(done_) + (schedule.measured_after(done_) ? 1 : 0);
    };
    keep_numbers("step", {&done_});
    for (const auto& [name, view] : bindings.outputs) {
      if (!bindings.inputs.contains(name)) keep_rows(name, written);
    }
    keep_outputs();
  }

 private:
  void start() override {
    for (const auto& [name, view] : bindings_.outputs) {
      if (const auto first = bindings_.inputs.find(name); first != bindings_.inputs.end())
        bindings_.copy(view.data, first->second.data, view.spec.bytes());
    }
  }
  void take_steps(std::int64_t first, std::int64_t count) override { evolve_({first, count}); }
  void after_loading(const Arrays& state) override {
    if (method_ != Method::blocks) return;
    const Arrays sorted = sorted_into_sectors(evolution_, state);
    for (const char* name : {tensors.name, weights.name})
      bindings_.copy(bindings_.outputs.at(name).data, sorted.at(name).data(),
                     sorted.at(name).spec().bytes());
  }

  const tebd::Evolution& evolution_;
  std::function<void(tebd::Steps)> evolve_;
  Method method_;
};

Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs) {
  const tebd::History history = setup.history(inputs, outputs, setup.sets);
  const bool has_label = setup.model != Model::custom && setup.evolution.own_couplings.empty();
  const char* coupling = !has_label ? "" : setup.model == Model::ising ? "g," : "jz,";
  std::string of_sets =
      fmt::format("set,{}time,energy,staggered_sz,entropy,discarded_weight\n", coupling);
  std::string of_sites = fmt::format("set,{}time,site,sz,sx\n", coupling);
  for (std::int64_t set = 0; set < setup.sets; ++set) {
    const std::string label = !has_label ? "" : fmt::format("{},", setup.evolution.couplings[set]);
    for (std::int64_t row = 0; row < history.rows(); ++row) {
      const std::string key =
          fmt::format("{},{}{:.12g}", set, label, setup.evolution.time_of_row(row));
      const auto [energy, order, entropy, discarded] = history.at(row, set);
      of_sets += fmt::format("{},{},{},{},{}\n", key, energy, order, entropy, discarded);
      for (int site = 0; const auto [z, x] : history.spins_at(row, set))
        of_sites += fmt::format("{},{},{},{}\n", key, site++, z, x);
    }
  }
  Problem::Files files{{"history.csv", of_sets}};
  if (!setup.square) files["spins.csv"] = of_sites;
  for (const auto& [name, array] : correlations_in(setup, outputs))
    files[name + ".npy"] = npy_of(array);
  return with_plots(std::move(files), setup, history);
}

// Of a chain: some two-site matrices for each bond at work, and the environments of those measured.
// The GPU's code cannot be asked, as its answer depends on the card.
double working_bytes(const tebd::Evolution& evolution, Processor processor) {
  if (evolution.is_square()) return 0;
  const auto sets = static_cast<double>(evolution.sets());
  const double bonds = sets * evolution.lx / 2;
  const double environments = 2.0 * evolution.lx * evolution.chi * evolution.chi;
  const double theta = std::pow(evolution.d() * evolution.chi, 2);
  const double cores = usable_cores();
  const double elements =
      processor == Processor::cpu
          ? std::max(10 * theta * std::min(cores, bonds), environments * std::min(cores, sets))
          : 6 * std::min(theta * bonds, std::max(theta, 0x1p25)) + environments * sets;
  return elements * (evolution.is_complex() ? 16 : 8);
}

void adjust_plan(const Setup& setup, const Implementation& implementation, Plan& plan) {
  const tebd::Evolution& evolution = setup.evolution;
  const auto method =
      implementation.label.has_value() ? implementation.tag<Method>() : Method::plain;
  plan.can_finish = implementation.processor == Processor::cpu &&
                    method == (setup.obstacle_to_blocks.empty() ? Method::blocks : Method::gram);
  plan.working_bytes = working_bytes(evolution, implementation.processor);
  const int side = evolution.d() * evolution.chi;
  if (method == Method::blocks) {
    plan.unsupported = setup.obstacle_to_blocks;
    plan.convert_inputs = std::bind_front(sorted_into_sectors, std::cref(evolution));
  } else if (method == Method::gram && (setup.square || side < least_gram_side)) {
    plan.unsupported = fmt::format("it is for chains with d chi of {} or more", least_gram_side);
  } else if (implementation.from_paper && side > svd::max_short_side) {
    plan.unsupported = fmt::format("the paper's SVD takes d chi up to {}", svd::max_short_side);
  }
}

}  // namespace

std::unique_ptr<Runner> make_evolver(const Setup& setup, const Bindings& bindings,
                                     std::function<void(tebd::Steps)> evolve, Method method) {
  return std::make_unique<Evolver>(setup.evolution, bindings, std::move(evolve), method);
}

tebd::History Setup::history(const Arrays& inputs, const Arrays& outputs,
                             std::int64_t refined) const {
  return evolution.with_scalar([&]<class T>(T) {
    const tebd::Run<T> run = run_of<T>(inputs, outputs);
    tebd::History all = tebd::history_of(run, evolution);
    tebd::refine_entropy(all, run, evolution, refined);
    return all;
  });
}

void Setup::declare(Problem& problem) const {
  const DType dtype = evolution.is_complex() ? DType::c128 : DType::f64;
  const auto for_each_bond = [&](std::int64_t numbers) {
    Shape shape = evolution.bond_extents();
    shape.push_back(numbers);
    return shape;
  };
  Specs state{tensors.shaped(dtype, evolution.tensor_extents()),
              weights.shaped(for_each_bond(evolution.chi)), losses.shaped(for_each_bond(2))};
  const std::int64_t rows = evolution.schedule.rows();
  if (square) {
    for (auto [name, spec] : state) {
      spec.shape.insert(spec.shape.begin(), rows);
      problem.outputs({{"past_" + name, spec}});
    }
  } else {
    state.insert(dims.shaped(evolution.bond_extents()));
    problem.outputs({spins.shaped({rows, sets, sites, 2})});
  }
  if (!square || evolution.contracts_in_run) problem.outputs({readings.shaped({rows, sets, 4})});
  problem.outputs(state);

  const int side = evolution.d() * evolution.d();
  const int kinds = evolution.terms_in_set();
  state.insert(
      {terms.shaped(dtype, {sets, kinds, side, side}),
       gates.shaped(dtype, {std::ssize(evolution.schedule.stages()), 2, sets, kinds, side, side})});
  problem.inputs(state, [this, state] {
    Arrays made = allocate(state);
    evolution.with_scalar([&]<class T>(T) {
      tebd::prepare(terms.as<T>(made), gates.as<T>(made), state_in<T>(made), evolution);
    });
    return made;
  });

  problem.steps(steps, "steps");
  // The bond dimensions that a run will reach are not known beforehand, so nor are its operations.
  problem.common.work = {evolution.updates(), "bonds/s"};
  problem.has_floor = false;
  problem.adjust = std::bind_front(adjust_plan, std::cref(*this));
  declare_checks(*this, problem);
  problem.review = std::bind_front(review_evolution, std::cref(*this));
  problem.files = std::bind_front(files_of, std::cref(*this));
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "Quantum spin lattices in real and imaginary time, on the batched SVD";
  workload.paper =
      "Our reading of the application in Huang, Yu, Liu, Zhang and Zhao, \"A Batched Jacobi SVD "
      "Algorithm on GPUs and Its Application to Quantum Lattice Systems\", PDCAT 2021";
  workload.cases<Params, Setup>();
  workload.inputs = {terms,
                     gates,
                     {tensors.name, "The state to start from"},
                     {weights.name, "Its Schmidt values"},
                     dims,
                     {losses.name, "The weight that it has lost so far"}};
  workload.outputs = {
      {"history.csv", "Energy, staggered_sz, entropy and discarded weight against time"},
      {"spins.csv", "For a chain, each site's Sz and Sx against time"},
      {"history.svg", "Plots of the history, and of the energy's convergence"},
      {"light-cone.svg", "For a chain in real time, the spins in colour against site and time"},
      {"correlation_*.npy", "For each pair of `correlations`, <A_i B_j> as (sets, sites, sites)"},
      {"connected_*.npy", "The same, less <A_i> <B_j>"},
      tensors,
      weights,
      dims,
      losses,
      {"history, spins",
       "For a chain, the two tables as arrays. With contraction=during, a square has the first"},
      {"past_*", "For a square, the state at each measurement"}};
  workload.observables = {
      {"energy", "Of the whole lattice. Like the others, it is the first set's, at the end"},
      {"staggered_sz", "The mean of Sz with the signs of the Neel state"},
      {"entropy", "At the middle cut"},
      {"discarded_weight", "Summed over all updates"},
      {"energy_per_site", "For a square"},
      {"energy_above_ground", "In imaginary time, where the ground state is known exactly"}};
  workload.also_shown = {"energy_above_ground", "entropy", "staggered_sz", "discarded_weight"};
  workload.implementations = {
      serial("reference", "Each bond by itself, with LAPACK's SVD"),
      serial("gram", "The same by the eigenvectors of theta^H theta, where they are accurate")
          .tagged(Method::gram),
      serial("blocks", "That on the blocks of definite Sz alone").tagged(Method::blocks),
      on_gpu("tuned", "Each layer as one batch of the tuned SVD"),
      on_gpu("symmetric", "The same on the blocks of definite Sz alone").tagged(Method::blocks),
      paper_design("fused", "The same on the paper's fused SVD")};
  const auto by = [](Method method) {
    return [=](const Setup& setup, const Bindings& bindings) {
      return setup.evolution.with_scalar([&]<class T>(T) {
        const auto evolve = [evolution = setup.by(method),
                             run = setup.run_of<T>(bindings, bindings)](tebd::Steps steps) {
          reference::evolve_tebd(run, evolution, steps);
        };
        return make_evolver(setup, bindings, evolve, method);
      });
    };
  };
  workload.bind("reference", by(Method::plain));
  workload.bind("gram", by(Method::gram));
  workload.bind("blocks", by(Method::blocks));
  workload.porting = {
      .outputs = {{"energy",
                   "(rows, sets): at the start, after every measure_every steps, and at the end"},
                  {"staggered_sz", "The same"}},
      .sizes = {"sets", "steps", "sites"}};
  workload.capacity_parameter = "chi";
}

}  // namespace reprise::harness::tebd_adapter
