#include "harness/workloads/xray/setup.hpp"
#include "reference/xray/projector.hpp"
#include "reference/xray/refraction.hpp"

namespace reprise::harness::xray_adapter {
namespace {

template <class Projector>
std::unique_ptr<Runner> run_views(const Setup& setup, const Bindings& bindings,
                                  const std::shared_ptr<Projector>& projector) {
  return make_reporting_runner([&setup, projector, units = bindings.units,
                                outputs = outputs_in(bindings.outputs)](const Progress& progress) {
    if (outputs.gradient != nullptr)
      std::fill_n(outputs.gradient, setup.scene.mesh.vertices.size(), xray::Vec{});
    for (std::int64_t i = 0; i < units.size(); ++i) {
      projector->project(units[i], outputs);
      progress(static_cast<double>(i + 1) / static_cast<double>(units.size()));
    }
  });
}

}  // namespace

xray::Inputs inputs_in(const Views& inputs) {
  return {data_of<xray::Vec>(inputs, "vertices"), data_of<xray::Face>(inputs, "faces"),
          data_of<float>(inputs, "voxels"), data_of<float>(inputs, "measured")};
}

xray::Outputs outputs_in(const Views& outputs) {
  return {data_of<float>(outputs, "projections"), data_of<std::uint8_t>(outputs, "leaks"),
          data_of<xray::Vec>(outputs, "gradient"), data_of<std::int64_t>(outputs, "lost")};
}

void plan_for_cpu(const Setup& setup, bool rasterises, Plan& plan) {
  const xray::Scan& scan = setup.scan;
  const bool refracts = setup.mode == Mode::refraction;
  if (rasterises && (refracts || !reference::can_rasterise(scan, setup.scene.parts)))
    plan.unsupported = needs_a_tracer;
  const std::int64_t layers = refracts ? 1 : std::ssize(scan.samples) * setup.parts();
  plan.working_bytes += static_cast<double>(layers * scan.pixels() * sizeof(double));
  plan.repeatable = true;
  plan.set_up = [&setup, &scan, rasterises, refracts](const Bindings& bindings) {
    using namespace reference;
    const xray::Inputs inputs = inputs_in(bindings.inputs);
    const auto tracer = [&] { return Tracer(setup.bvh(), inputs.vertices); };
    if (refracts) {
      return run_views(
          setup, bindings,
          std::make_shared<Refractor>(scan, setup.scene.parts, tracer(), inputs.voxels));
    }
    auto caster = rasterises ? make_rasterising_caster(scan, setup.scene.parts, inputs)
                             : make_tracing_caster(scan, tracer());
    return run_views(setup, bindings,
                     std::make_shared<Projector>(scan, setup.parts(), inputs, std::move(caster)));
  };
}

}  // namespace reprise::harness::xray_adapter
