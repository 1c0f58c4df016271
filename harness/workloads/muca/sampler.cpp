#include "harness/core/workload/state.hpp"
#include "harness/workloads/muca/outputs.hpp"
#include "harness/workloads/muca/setup.hpp"
#include "reference/muca/serial.hpp"

namespace reprise::harness::muca_adapter {
namespace {

// A step is one walk. Once the run is over, the steps that are left do nothing.
class Sampler : public Stepper {
 public:
  Sampler(const muca::Settings& settings, std::unique_ptr<muca::Walkers> walkers, Bindings bindings)
      : Stepper(settings.max_iterations + 1 + settings.periods()),
        settings_(settings),
        walkers_(std::move(walkers)),
        bindings_(std::move(bindings)) {}

  void initialise() override { course_ = {}; }

  void advance(std::int64_t steps) override {
    for (; steps > 0 && !course_.is_over(settings_); --steps) {
      take_step(settings_, *walkers_, course_);
      progress(course_.share_done);
    }
  }

  void finish() override {
    for (const auto& [name, array] : to_arrays(settings_, course_.result))
      bindings_.copy(bindings_.outputs.at(name).data, array.data(), array.spec().bytes());
  }

  Arrays save() override {
    const muca::Result& result = course_.result;
    std::vector<std::int64_t> iterations;
    for (const muca::Iteration& iteration : result.iterations) {
      iterations.insert(iterations.end(), {iteration.thermalising, iteration.measured});
      std::ranges::copy(iteration.histogram, std::back_inserter(iterations));
    }
    std::vector<std::int64_t> blocks;
    for (const muca::Histogram& block : result.blocks)
      std::ranges::copy(block, std::back_inserter(blocks));
    Arrays state = download(bindings_, spins());
    state.insert(
        {{"iterations", Array::of({std::ssize(result.iterations), 2 + levels()}, iterations)},
         {"blocks", Array::of({std::ssize(result.blocks), levels()}, blocks)},
         {"ln_weights", Array::of({std::ssize(result.ln_weights)}, result.ln_weights)},
         {"counts",
          Array::of<std::int64_t>({3}, {result.converged ? 1 : 0, course_.width, course_.walks})},
         {"amounts", Array::of<double>({3}, {result.flips, course_.updates, course_.share_done})}});
    return state;
  }

  void load(const Arrays& state) override {
    upload(bindings_, state, spins());
    walkers_->restore();
    const auto counts = state.at("counts").values<std::int64_t>();
    const auto amounts = state.at("amounts").values<double>();
    const auto weights = state.at("ln_weights").values<float>();
    course_ = {{{}, counts[0] != 0, {weights.begin(), weights.end()}, {}, amounts[0]},
               counts[1],
               amounts[1],
               counts[2],
               amounts[2]};
    for (auto rest = state.at("iterations").values<std::int64_t>(); !rest.empty();
         rest = rest.subspan(2 + levels()))
      course_.result.iterations.push_back(
          {rest[0], rest[1], {rest.begin() + 2, rest.begin() + 2 + levels()}});
    for (auto rest = state.at("blocks").values<std::int64_t>(); !rest.empty();
         rest = rest.subspan(levels()))
      course_.result.blocks.emplace_back(rest.begin(), rest.begin() + levels());
  }

  std::optional<double> work_done() const override { return course_.result.flips; }

 private:
  Views spins() const { return {{"spins", bindings_.outputs.at("spins")}}; }
  std::int64_t levels() const { return settings_.lattice().levels(); }

  muca::Settings settings_;
  std::unique_ptr<muca::Walkers> walkers_;
  Bindings bindings_;
  muca::Course course_;
};

}  // namespace

std::unique_ptr<Runner> make_sampler(const muca::Settings& settings,
                                     const Implementation& implementation,
                                     const Bindings& bindings) {
  std::unique_ptr<muca::Walkers> walkers;
  if (implementation.processor == Processor::cpu) {
    walkers = reference::make_walkers(settings, data_of<std::uint32_t>(bindings.outputs, "spins"));
  } else if constexpr (built_with_cuda) {
    walkers = gpu_walkers(settings, implementation.from_paper, bindings);
  }
  return std::make_unique<Sampler>(settings, std::move(walkers), bindings);
}

}  // namespace reprise::harness::muca_adapter
