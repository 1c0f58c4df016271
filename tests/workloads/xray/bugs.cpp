#include "harness/workloads/xray/setup.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload xray_with_bugs(Workload real) {
  using xray_adapter::Setup;
  const auto setup = std::make_shared<std::optional<Setup>>();
  const auto learn = [setup](Parameters& parameters, std::uint64_t) { setup->emplace(parameters); };
  const auto bug = [setup](const char* name, void (*before)(xray::Scan&),
                           void (*after)(const Setup&, const xray::Outputs&) = nullptr) {
    return Bug{name, [=](const Bindings& bindings) {
                 Setup changed = **setup;
                 if (before != nullptr) before(changed.scan);
                 Plan plan;
                 xray_adapter::plan_for_cpu(changed, false, plan);
                 plan.set_up(bindings)->run();
                 if (after != nullptr) after(changed, xray_adapter::outputs_in(bindings.outputs));
               }};
  };
  return plant(
      std::move(real),
      {bug("no-bug", nullptr),
       bug("thousandth-of-a-pixel", [](xray::Scan& scan) { scan.samples[0].col += 1e-3; }),
       bug("no-nesting",
           [](xray::Scan& scan) { scan.spectrum[0].mu[1] += scan.spectrum[0].mu[0]; }),
       bug("no-bending", [](xray::Scan& scan) { scan.spectrum[0].delta = {}; }),
       bug("missed-hit", nullptr,
           [](const Setup& setup, const xray::Outputs& outputs) {
             *std::ranges::max_element(
                 std::span(outputs.projections, setup.projections_spec().count())) = 0;
           }),
       bug("gradient-off-by-a-percent", nullptr,
           [](const Setup& setup, const xray::Outputs& outputs) {
             for (xray::Vec& push : std::span(outputs.gradient, setup.scene.mesh.vertices.size()))
               push = 1.01 * push;
           })},
      learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::xray_with_bugs(workload);
}
