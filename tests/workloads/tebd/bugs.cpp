#include "harness/workloads/tebd/evolver.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

using tebd_adapter::Engine;

// The serial engine, with a change. The bugs learn the case from `setup`.
Bug alter(const char* name, const std::shared_ptr<std::optional<tebd_adapter::Setup>>& setup,
          const std::function<void(Engine&, const Bindings&)>& change) {
  return {name, [=](const Bindings& bindings) {
            Engine engine = tebd_adapter::serial_engine(**setup, bindings);
            change(engine, bindings);
            tebd_adapter::make_evolver(**setup, bindings, engine)->run();
          }};
}

}  // namespace

Workload tebd_with_bugs(Workload real) {
  const auto setup = std::make_shared<std::optional<tebd_adapter::Setup>>();
  const auto learn = [setup](Parameters& parameters, std::uint64_t /*seed*/) {
    setup->emplace(parameters);
  };
  const auto whole_steps = [](Engine& engine, const Bindings&) {
    engine.update = [update = engine.update](tebd::Layer layer) {
      update({layer.bonds, layer.stage, false});
    };
  };
  const auto even_only = [](Engine& engine, const Bindings&) {
    engine.update = [update = engine.update](tebd::Layer layer) {
      if (layer.bonds != 1) update(layer);
    };
  };
  const auto single_precision = [](Engine& engine, const Bindings& bindings) {
    engine.update = [update = engine.update,
                     tensors = bindings.outputs.at("tensors")](tebd::Layer layer) {
      update(layer);
      for (double& value : std::span(static_cast<double*>(tensors.data), tensors.spec.bytes() / 8))
        value = static_cast<float>(value);
    };
  };
  return plant(
      std::move(real),
      {alter("no-bug", setup, [](Engine&, const Bindings&) {}),
       alter("no-half-steps", setup, whole_steps), alter("skips-a-layer", setup, even_only),
       alter("fp32-tensors", setup, single_precision)},
      learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::tebd_with_bugs(workload);
}
