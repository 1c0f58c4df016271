#include <fmt/format.h>

#include "gpu/lattice_gas/limits.hpp"
#include "harness/workloads/lattice_gas/setup.hpp"
#include "reference/lattice_gas/serial.hpp"

namespace reprise::harness {
namespace lattice_gas_adapter {
namespace {

using std::int64_t;
using std::uint8_t;

// The state lives in the frame that is under way.
class Gas : public Stepper {
 public:
  Gas(const Setup& setup, Bindings bindings, Steps advance)
      : Stepper(setup.steps),
        setup_(setup),
        bindings_(std::move(bindings)),
        advance_(std::move(advance)) {}

  void initialise() override {
    const std::vector<int64_t> zeros(setup_.frames + 1);
    bindings_.copy(pushes_.data(), zeros.data(), std::ssize(zeros) * int64_t{sizeof(int64_t)});
    bindings_.copy(frames_, bindings_.inputs.at("start").data, frame_bytes_);
    done_ = 0;
    frame_ = 0;
  }

  void advance(int64_t steps) override {
    for (const int64_t end = done_ + steps; done_ < end;) {
      if (done_ == setup_.step_of(frame_)) {
        bindings_.copy(state() + frame_bytes_, state(), frame_bytes_);
        ++frame_;
      }
      const int64_t interval = done_ < setup_.warmup ? -1 : frame_;
      const int64_t count = std::min(end, setup_.step_of(interval)) - done_;
      advance_(state(), done_, count, &pushes_[interval + 1]);
      done_ += count;
    }
  }

  void finish() override {}

  Arrays save() override {
    Specs specs = setup_.output_specs();
    specs.at("frames").shape[0] = frame_ + 1;
    Arrays saved = allocate(specs);
    for (const auto& [name, array] : saved)
      bindings_.copy(array.data(), bindings_.outputs.at(name).data, array.spec().bytes());
    saved.emplace("step", Array::of<int64_t>({}, {done_}));
    return saved;
  }

  void load(const Arrays& saved) override {
    done_ = saved.at("step").values<int64_t>()[0];
    frame_ = saved.at("frames").spec().shape[0] - 1;
    for (const auto& [name, view] : bindings_.outputs)
      bindings_.copy(view.data, saved.at(name).data(), saved.at(name).spec().bytes());
  }

 private:
  uint8_t* state() const { return frames_ + frame_ * frame_bytes_; }

  const Setup& setup_;
  Bindings bindings_;
  Steps advance_;
  uint8_t* frames_ = bindings_.outputs.at("frames").values<uint8_t>().data();
  std::span<int64_t> pushes_ = bindings_.outputs.at("pushes").values<int64_t>();
  int64_t frame_bytes_ = 2 * setup_.options.sites();
  int64_t done_ = 0;
  int64_t frame_ = 0;
};

class Simulation : public Problem {
 public:
  Simulation(Parameters& parameters, std::uint64_t seed) : setup_(parameters, seed) {}

  Specs input_specs() const override { return setup_.input_specs(); }
  Arrays make_inputs() override { return setup_.make_inputs(); }
  Division division() const override { return {Division::Kind::steps, setup_.steps, "steps"}; }
  std::string random_stream() const override { return lattice_gas::stream_name; }
  Verdict judge(const Evidence& evidence) const override { return judge_frames(setup_, evidence); }
  Review review(const Specimen& specimen) override { return review_frames(setup_, specimen); }

  Plan plan(const Implementation& implementation) const override {
    const auto sites = static_cast<double>(model_.sites());
    const double updates = sites * static_cast<double>(setup_.steps);
    const bool on_gpu = implementation.processor == Processor::gpu;
    if (implementation.name == "tuned" && model_.weights.size() > gpu::max_tiled_gas_range) {
      return {.unsupported =
                  fmt::format("past a range of {} its halo outgrows shared memory, so `plain` runs",
                              gpu::max_tiled_gas_range),
              .stand_in = "plain"};
    }
    return {.outputs = setup_.output_specs(),
            .work = {updates, "sites/s", {{resource::integer, Philox::multiplies / 4.0 * updates}}},
            .synchronises = on_gpu,
            .repeatable = true,
            .set_up =
                [this, implementation](const Bindings& bindings) {
                  return std::make_unique<Gas>(setup_, bindings,
                                               steps_for(implementation, bindings));
                },
            .working_bytes = (on_gpu ? 2 : 3) * sites};
  }

  std::map<std::string, std::string> tables(const Arrays& inputs,
                                            const Arrays& outputs) const override {
    return files_of(setup_, inputs, outputs);
  }

  Specs port_outputs() const override { return {{"separation", {DType::f64, {setup_.frames}}}}; }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    std::vector<double> separations(setup_.frames);
    for (int64_t frame = 0; frame < setup_.frames; ++frame)
      separations[frame] =
          separation_of(lattice_gas::totals_of(setup_.state_in(outputs.at("frames"), frame)));
    return {{"separation", Array::of<double>({setup_.frames}, separations)}};
  }

 private:
  Steps steps_for(const Implementation& implementation, const Bindings& bindings) const {
    const uint8_t* solid =
        setup_.has_solids() ? bindings.inputs.at("solid").values<uint8_t>().data() : nullptr;
    if constexpr (built_with_cuda) {
      if (implementation.processor == Processor::gpu)
        return gpu_steps(model_, solid, implementation.name, bindings);
    }
    return [gas = std::make_shared<reference::LatticeGas>(model_, solid)](
               uint8_t* state, int64_t first, int64_t count, int64_t* pushes) {
      for (int64_t step = first; step < first + count; ++step) *pushes += gas->step(state, step);
    };
  }

  Setup setup_;
  lattice_gas::Model model_{setup_.options};
};

}  // namespace
}  // namespace lattice_gas_adapter

Workload lattice_gas_workload() {
  return {
      .name = "lattice-gas",
      .summary = "Two immiscible fluids as a lattice gas, with walls, wetting and a force",
      .paper =
          "\"Long-range interactions in a lattice gas automaton model for immiscible fluids\", of "
          "which we know only the title",
      .parameters = lattice_gas_adapter::parameters(),
      .inputs = {{"start",
                  "A plane of red bytes and one of blue. Bit i moves at 60 i degrees; bit 6 rests"},
                 {"solid", "1 on a solid site. Only with a mask or walls"}},
      .outputs = {{"frames", "The states, as start is. The last is the final one"},
                  {"pushes",
                   "The particles that the force turned in the warm-up, and before each frame"},
                  {"colour.npy, density.npy, velocity.npy", "Each frame's means over cells"},
                  {"colour.png, density.png, speed.png",
                   "The last frame. frames/ has up to 200 of each"},
                  {"history.csv", "Each frame's separation, interface and mean velocity"}},
      .observables = {{"separation", "The sum of |reds - blues| over the particles, at the end"},
                      {"mixed_share", "Of the sites, those with both colours"},
                      {"surface_tension", "Of a drop, by Laplace's law"},
                      {"viscosity", "Of a wave, or of one fluid forced along a channel"},
                      {"flow", "With a force, the particles' mean x velocity"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false,
                           "A search of each mixed site's class"},
                          {.name = "tuned",
                           .summary =
                               "One kernel a step, four sites a word, with mixed sites queued"},
                          {.name = "plain",
                           .summary =
                               "A thread a site, in one kernel to collide and one to stream"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return std::make_unique<lattice_gas_adapter::Simulation>(parameters, seed);
          },
      .porting = {.outputs = {{"separation",
                               "In each frame, the sum of |reds - blues| over the particles"}},
                  .estimates = {{"separation", 0.02}}},
      .also_shown = {"surface_tension", "viscosity", "flow"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::lattice_gas_workload();
}
