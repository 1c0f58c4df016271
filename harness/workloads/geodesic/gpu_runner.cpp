#include "gpu/geodesic/tracer.hpp"
#include "harness/workloads/geodesic/arrays.hpp"
#include "harness/workloads/geodesic/problems.hpp"

namespace reprise::harness::geodesic_adapter {

void render_on_gpu(const Setup& setup, const geodesic::Integrator& integrator, const Views& inputs,
                   const Views& outputs, CUstream_st* stream) {
  const geodesic::Tables tables = tables_in(inputs);
  const geodesic::Maps maps = maps_in(outputs);
  gpu::trace_rays(setup.metric, setup.scene, tables, integrator, maps, stream);
  gpu::shade_rays(setup.scene, tables, maps, data_of<std::uint8_t>(outputs, "image"), stream);
}

void deflect_on_gpu(const geodesic::Metric& metric, const geodesic::Integrator& integrator,
                    double capture_radius, const Bindings& bindings) {
  const gpu::Beam beam{bindings.inputs.at("impacts").spec.count(), capture_radius,
                       data_of<double>(bindings.inputs, "impacts"),
                       data_of<std::uint8_t>(bindings.outputs, "fate"),
                       data_of<double>(bindings.outputs, "deflection")};
  gpu::deflect_rays(metric, integrator, beam, bindings.stream);
}

}  // namespace reprise::harness::geodesic_adapter
