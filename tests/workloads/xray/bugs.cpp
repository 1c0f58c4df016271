#include "harness/workloads/xray/setup.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::xray_adapter {
namespace {

// The reference on a changed scan. `after` may spoil the outputs.
Bug bug(const char* name, void (*before)(xray::Scan&), void (*after)(const Bindings&) = nullptr) {
  return {name, [=](const Setup& setup, const Bindings& bindings) {
            Setup changed = setup;
            if (before != nullptr) before(changed.scan);
            Plan plan;
            plan_serial(false, changed, plan);
            plan.set_up(bindings)->run();
            if (after != nullptr) after(bindings);
          }};
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(
      workload,
      {bug("no-bug", nullptr),
       bug("thousandth-of-a-pixel", [](xray::Scan& scan) { scan.samples[0].col += 1e-3; }),
       bug("no-nesting",
           [](xray::Scan& scan) { scan.spectrum[0].mu[1] += scan.spectrum[0].mu[0]; }),
       bug("no-bending", [](xray::Scan& scan) { scan.spectrum[0].delta = {}; }),
       bug("missed-hit", nullptr,
           [](const Bindings& bindings) { *std::ranges::max_element(projections(bindings)) = 0; }),
       bug("gradient-off-by-a-percent", nullptr, [](const Bindings& bindings) {
         for (xray::Vec& push : gradient(bindings)) push = 1.01 * push;
       })});
}

}  // namespace reprise::harness::xray_adapter
