#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {
namespace {

// A quarter of a draw, and the product that splits its word.
constexpr double multiplies_per_attempt = Philox::multiplies / 4.0 + 1;
// They take the reference about 0.3 s on 16 cores.
constexpr std::int64_t sampled_attempts = 1 << 28;
constexpr double census_bytes = 12;

}  // namespace

Setup::Setup(const Request& request) : BodySetup(request) {
  refuse_unless("method=solver", tolerance, axes, has_flux);
  blame_input([&] { plan(request.seed); });
  resolve(steps, experiment.steps());
}

void Setup::plan(std::uint64_t seed) {
  const heat::TransientOptions usual;
  fall_back(walkers, is_transient ? usual.walkers : heat::ConductivityOptions().walkers);
  if (!is_transient) {
    experiment = heat::plan_conductivity(body, {walkers, steps, seed});
    return;
  }
  require_exclusive(time, steps);
  refuse_unless("mode=conductivity", margin);
  if (scan_ && !has(voxel)) refuse_unless("voxel, the edge of a voxel in metres", time);
  fall_back(frames, usual.frames);
  experiment = heat::plan_transient(
      body, {walkers, steps.value_or(usual.steps), time, frames, bin, refresh, seed});
  resolve(bin, experiment.bin);
  if (experiment.is_coupled()) resolve(refresh, experiment.refresh);
  fall_back(time, static_cast<double>(experiment.steps()) * experiment.time_step());
}

void Setup::declare(Problem& problem) const {
  const heat::Box& box = experiment.box();
  Specs starts{first_positions.shaped({walkers, 3})};
  problem.outputs({positions.shaped({walkers, 3})});
  if (is_transient) {
    Shape field = shape_of(box.dimensions, experiment.cells().sides);
    field.insert(field.begin(), frames);
    starts.insert(first_carried.shaped({walkers}));
    problem.outputs({carried.shaped({walkers}), temperatures.shaped(field), counts.shaped(field)});
  } else {
    problem.outputs({path.shaped({heat::windows, walkers, 3})});
  }
  Specs all = starts;
  all.insert(phases.shaped(shape_of(box.dimensions, box.sides)));
  problem.inputs(all, [this, starts] {
    Arrays made = allocate(starts);
    made.emplace(phases.name, make_phases());
    blame_input([&] {
      heat::place_walkers(phases(made), first_positions(made), first_carried(made), experiment);
    });
    return made;
  });
  problem.side_inputs = [this] { return table_of_materials(); };
  problem.random_stream = heat::stream_name;

  experiment.is_coupled() ? problem.steps(*steps / *refresh, "updates of k")
                          : problem.units(walkers, "walkers");
  problem.division.least_sample = std::clamp<std::int64_t>(sampled_attempts / *steps, 32, 4096);
  const double attempts = static_cast<double>(walkers) * static_cast<double>(*steps);
  const auto voxels = static_cast<double>(box.voxels());
  problem.common.work = {
      attempts, "attempts/s", {{resource::integer, multiplies_per_attempt * attempts}}};
  problem.has_floor = false;
  problem.common.repeatable = true;
  problem.common.working_bytes =
      (is_transient ? census_bytes * static_cast<double>(experiment.cells().count()) : 0) +
      (experiment.is_coupled() ? voxels : 0);
  problem.adjust = [this, voxels](const Implementation& implementation, Plan& own) {
    const bool is_gpu = implementation.processor == Processor::gpu;
    own.synchronises = is_gpu && is_transient;
    if (!is_gpu && finite_volume == "always") own.working_bytes += heat::solver_bytes * voxels;
  };

  declare_checks(*this, problem);
  problem.files = std::bind_front(files_of, std::cref(*this));
  const Shape series = is_transient ? Shape{frames} : Shape{heat::windows, box.dimensions};
  problem.port.outputs = {{"series", {DType::f64, series}}};
  problem.port.from_reference = [this, series](const Arrays& inputs, const Arrays& outputs) {
    std::vector<double> means(frames);
    for (std::int64_t i = 0; i < frames; ++i)
      means[i] = heat::mean_temperature(frame_in(outputs, i));
    if (!is_transient)
      means = heat::mean_squares(paths_of(inputs, outputs), experiment.box().dimensions);
    return Arrays{{"series", Array::of<double>(series, means)}};
  };
}

heat::RunArrays Setup::arrays(const Bindings& bindings) const {
  const std::array field{frames, experiment.cells().count()};
  return {phases(bindings),
          first_positions(bindings),
          first_carried(bindings),
          positions(bindings),
          carried(bindings),
          {path(bindings).data(), {is_transient ? 0 : heat::windows, walkers}},
          {temperatures(bindings), field},
          {counts(bindings), field}};
}

heat::Frame Setup::frame_in(const Arrays& outputs, std::int64_t frame) const {
  const std::int64_t cells = experiment.cells().count();
  return {temperatures(outputs).subspan(frame * cells, cells),
          counts(outputs).subspan(frame * cells, cells)};
}

}  // namespace reprise::harness::heat_adapter
