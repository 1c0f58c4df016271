#include "harness/workloads/heat/judge.hpp"
#include "harness/workloads/heat/runner.hpp"

namespace reprise::harness {
namespace heat_adapter {
namespace {

// A quarter of a draw, and the product that splits its word.
constexpr double multiplies_per_attempt = Philox::multiplies / 4.0 + 1;
constexpr double census_bytes = 12;
// Of the finite-volume solver's vectors, for each voxel.
constexpr double solver_bytes = 80;

class Simulation : public Problem {
 public:
  Simulation(Parameters& parameters, std::uint64_t seed) : setup_(parameters, seed) {}

  Specs input_specs() const override { return setup_.input_specs(); }
  Arrays make_inputs() override { return setup_.make_inputs(); }
  Arrays side_inputs() const override {
    std::vector<double> table;
    for (const Phase& phase : setup_.phases) {
      table.insert(table.end(),
                   {static_cast<double>(phase.conductivities.size()), phase.capacity.value_or(0)});
      for (const auto& [temperature, conductivity] : phase.conductivities)
        table.insert(table.end(), {temperature, conductivity});
    }
    return {{"materials", Array::of<double>({std::ssize(table)}, table)}};
  }
  std::string random_stream() const override { return heat::stream_name; }
  Verdict judge(const Evidence& evidence) const override { return judge_(evidence); }
  Review review(const Specimen& specimen) override { return judge_.review(specimen); }

  Division division() const override {
    if (setup_.is_coupled())
      return {Division::Kind::steps, setup_.steps() / setup_.refresh, "updates of k"};
    return {Division::Kind::units, setup_.walkers, "walkers"};
  }

  Plan plan(const Implementation& implementation) const override {
    const double attempts =
        static_cast<double>(setup_.walkers) * static_cast<double>(setup_.steps());
    const auto voxels = static_cast<double>(setup_.box().voxels());
    const bool on_gpu = implementation.processor == Processor::gpu;
    Plan plan{
        .outputs = setup_.output_specs(),
        .work = {attempts, "attempts/s", {{resource::integer, multiplies_per_attempt * attempts}}},
        .synchronises = on_gpu && setup_.is_transient,
        .repeatable = true,
        .set_up =
            [this](const Bindings& bindings) {
              return make_walk(setup_, bindings, serial_engine(setup_, bindings));
            },
        .working_bytes =
            (setup_.is_transient ? census_bytes * static_cast<double>(setup_.cells().count()) : 0) +
            (setup_.is_coupled() ? voxels : 0) +
            (!on_gpu && setup_.finite_volume == "always" ? solver_bytes * voxels : 0)};
    if constexpr (built_with_cuda) {
      if (!on_gpu) return plan;
      add_gpu_needs(setup_, implementation.name, plan);
      plan.set_up = [this, name = implementation.name](const Bindings& bindings) {
        return make_walk(setup_, bindings, gpu_engine(setup_, name, bindings));
      };
    }
    return plan;
  }

  std::map<std::string, std::string> tables(const Arrays& inputs,
                                            const Arrays& outputs) const override {
    return files_of(setup_, inputs, outputs);
  }

  Specs port_outputs() const override {
    return {{"series",
             {DType::f64, setup_.is_transient ? Shape{setup_.frames}
                                              : Shape{windows, setup_.box().dimensions}}}};
  }
  Arrays in_port_terms(const Arrays& inputs, const Arrays& outputs) const override {
    if (!setup_.is_transient) return {{"series", mean_squares(setup_, inputs, outputs)}};
    std::vector<double> means(setup_.frames);
    for (std::int64_t frame = 0; frame < setup_.frames; ++frame)
      means[frame] = mean_temperature(setup_, outputs, frame);
    return {{"series", Array::of<double>({setup_.frames}, means)}};
  }

 private:
  Setup setup_;
  mutable Judge judge_{setup_};
};

}  // namespace
}  // namespace heat_adapter

Workload heat_workload() {
  return {
      .name = "heat",
      .summary = "Lattice Monte Carlo heat conduction, and the effective conductivity of a scan",
      .paper =
          "Wang et al., \"A massively parallel lattice Monte Carlo algorithm in CUDA for thermal "
          "conduction simulations\", SC11 poster",
      .parameters = heat_adapter::parameters(),
      .inputs = {{"phases", "Each voxel's phase, as (z, y, x)"},
                 {"start", "Each walker's x, y and z, spread in proportion to heat capacity"},
                 {"start_carried", "In a transient, each walker's temperature as an integer"}},
      .outputs = {{"positions", "Each walker's last x, y and z, never wrapped"},
                  {"path", "For the conductivity, the positions after each eighth of the walk"},
                  {"displacement.csv", "Their mean square displacements"},
                  {"carried", "In a transient, each walker's last temperature as an integer"},
                  {"temperature", "Each frame's cells. NaN where no walker is"},
                  {"counts", "The walkers in each of those cells"},
                  {"history.csv", "The mean temperature, and that along each face, against time"},
                  {"temperature.vtk, slice_x.png", "The last frame. frames/ has the others"}},
      .observables = {{"k_x", "The effective conductivity along x, in the phases' unit"},
                      {"k_y, k_z, k_xy, k_xz, k_yz", "The rest of the tensor"},
                      {"mean_temperature", "At the end of a transient, weighted by heat capacity"},
                      {"k_x_finite_volume",
                       "And so on: the same without noise, where that was solved"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false,
                           "One walker after another"},
                          {.name = "tuned",
                           .summary = "A walker is one index into packed bricks, with a halo"},
                          {.name = "naive",
                           .from_paper = true,
                           .summary = "A byte a voxel, and a branch a direction",
                           .trades_states = true},
                          {.name = "memory",
                           .from_paper = true,
                           .summary = "naive, with packed bricks and a shared table",
                           .trades_states = true},
                          {.name = "branching",
                           .from_paper = true,
                           .summary = "memory, with arithmetic in place of branches",
                           .trades_states = true}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return std::make_unique<heat_adapter::Simulation>(parameters, seed);
          },
      .porting =
          {.outputs = {{"series",
                        "After each eighth of the steps, the mean square displacement along each "
                        "axis in voxels^2. In a transient, each frame's mean temperature"}},
           .estimates = {{"series", 0.05}}},
      .capacity_parameter = "walkers",
      .also_shown = {"k_y", "k_z", "mean_temperature"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::heat_workload();
}
