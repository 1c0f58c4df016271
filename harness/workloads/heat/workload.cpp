#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {
namespace {

// One of its steps is `refresh` attempts by each walker.
class Walk : public Stepper {
 public:
  Walk(const heat::Experiment& experiment, const Bindings& bindings, std::unique_ptr<heat::Run> run)
      : Stepper(experiment.steps() / experiment.refresh, bindings),
        refresh_(experiment.refresh),
        run_(std::move(run)) {
    keep_numbers("step", {&attempts_});
    for (const char* name : {path.name, temperatures.name, counts.name}) {
      if (bindings.outputs.contains(name))
        keep_rows(name, [this, each = experiment.frame_steps] { return attempts_ / each; });
    }
    keep_outputs();
  }

 private:
  void start() override { run_->start(); }
  void take_steps(std::int64_t first, std::int64_t count) override {
    run_->advance(first * refresh_, count * refresh_);
  }
  void before_saving() override { attempts_ = done_ * refresh_; }
  void after_loading(const Arrays& /*state*/) override { done_ = attempts_ / refresh_; }

  std::int64_t refresh_;
  std::unique_ptr<heat::Run> run_;
  std::int64_t attempts_ = 0;  // As saved.
};

Implementation rung(const char* name, const char* summary) {
  Implementation design = paper_design(name, summary);
  design.trades_states = true;
  return design;
}

auto leave_solving_to(const std::string& solver) {
  return [=](const Solve& /*solve*/, Plan& plan) {
    plan.unsupported = "it only walks, so `" + solver + "` solves";
    plan.stand_in = solver;
  };
}

void plan_simd(const Setup& setup, Plan& plan) {
  const auto& [box, materials, faces, voxel] = setup.experiment.conduction;
  if (!reference::SimdWalk::fits(box)) {
    plan.unsupported = "the volume is too large for a 32-bit index; use `reference`";
    return;
  }
  plan.can_finish = true;
  plan.working_bytes +=
      static_cast<double>(reference::SimdWalk::bytes(box, static_cast<int>(materials.size())));
  plan.set_up = [&setup](const Bindings& bindings) {
    return make_serial_walk(setup, bindings, reference::HeatLoop::simd);
  };
}

}  // namespace

std::unique_ptr<Runner> make_walk(const Setup& setup, const Bindings& bindings,
                                  std::unique_ptr<heat::Run> run) {
  return std::make_unique<Walk>(setup.experiment, bindings, std::move(run));
}

std::unique_ptr<Runner> make_serial_walk(const Setup& setup, const Bindings& bindings,
                                         reference::HeatLoop loop) {
  const bool moves_all = setup.experiment.is_coupled() || bindings.units.size() == setup.walkers;
  std::vector<std::int64_t> sample(moves_all ? 0 : bindings.units.size());
  for (std::int64_t i = 0; std::int64_t& walker : sample) walker = bindings.units[i++];
  return make_walk(
      setup, bindings,
      std::make_unique<reference::HeatRun>(setup.arrays(bindings), setup.experiment, sample, loop));
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary =
      "Lattice Monte Carlo heat conduction, and the effective conductivity of a scan";
  workload.paper =
      "Wang et al., \"A massively parallel lattice Monte Carlo algorithm in CUDA for thermal "
      "conduction simulations\", SC11 poster";
  workload.parameters = parameters_of<Params>();
  workload.prepare = [](const Request& request) {
    return Params(request).chooses_solver() ? Problem::of<Solve>(request)
                                            : Problem::of<Setup>(request);
  };
  workload.inputs = {phases, first_positions, first_carried};
  workload.outputs = {
      positions,
      path,
      {"displacement.csv", "Their mean square displacements"},
      carried,
      temperatures,
      counts,
      {"history.csv", "The mean temperature, and that along each face, against time"},
      {"temperature.vtk, slice_x.png", "The last frame. frames/ has the others"},
      tensor,
      error_bounds,
      iterations,
      fluxes,
      {"temperature_x.vtk, slices/", "And so on: the solver's temperature and flux"}};
  workload.observables = {
      {"k_x", "The effective conductivity along x, in the phases' unit"},
      {"k_y, k_z, k_xy, k_xz, k_yz", "The rest of the tensor"},
      {"tortuosity_x", "And so on: the mean of k over the volume, over k_x"},
      {"mean_temperature", "At the end of a transient, weighted by heat capacity"},
      {"k_x_finite_volume", "And so on: the same without noise, where that was solved"}};
  workload.implementations = {
      serial("reference", "One walker after another, or the solver"),
      serial("simd", "A walker in each lane of a vector, and packed bricks"),
      on_gpu("tuned", "A walker is one index into packed bricks, with a halo. Or the solver"),
      rung("naive", "A byte a voxel, and a branch a direction").witness(11),
      rung("memory", "naive, with packed bricks and a shared table"),
      rung("branching", "memory, with arithmetic in place of branches")};
  workload.bind("reference", [](const Setup& setup, const Bindings& bindings) {
    return make_serial_walk(setup, bindings);
  });
  workload.bind("reference", [](const Solve& solve, const Bindings& bindings) {
    return solve.runner(
        bindings, [&solve](auto voxel_phases, const auto& fields, const Progress& progress) {
          return reference::solve_conductivity(voxel_phases, fields, solve.medium, progress);
        });
  });
  workload.bind("simd", plan_simd);
  workload.bind("simd", leave_solving_to("reference"));
  for (const char* name : {"naive", "memory", "branching"})
    workload.bind(name, leave_solving_to("tuned"));
  workload.porting = {
      .outputs = {{"series",
                   "After each eighth of the steps, the mean square displacement along each "
                   "axis in voxels^2. In a transient, each frame's mean temperature"}},
      .estimates = {{"series", 0.05}}};
  workload.capacity_parameter = "walkers";
  workload.also_shown = {"k_y", "k_z", "mean_temperature"};
}

}  // namespace reprise::harness::heat_adapter
