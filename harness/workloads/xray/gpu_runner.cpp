#include "gpu/support/error.hpp"
#include "gpu/xray/projector.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::xray_adapter {

void plan_for_gpu(const Setup& setup, const std::string& name, Plan& plan) {
  using gpu::XrayKernel;
  using gpu::XrayProjector;
  const bool refracts = setup.mode == Mode::refraction;
  const bool can_rasterise =
      !refracts && XrayProjector::can_rasterise(setup.scan, setup.scene.parts);
  XrayKernel kernel = refracts ? XrayKernel::refracting : XrayKernel::all_hits;
  if (name == "tuned" && can_rasterise) kernel = XrayKernel::rasteriser;
  if (name == "tuned" && !can_rasterise && !refracts) {
    plan.unsupported = std::string(needs_a_tracer) + ", so `all-hits` runs";
    plan.stand_in = "all-hits";
  }
  if (name == "paper") kernel = XrayKernel::thread_per_face;
  if (name == "paper" && !can_rasterise) plan.unsupported = needs_a_tracer;
  if (name == "all-hits" && refracts) plan.unsupported = "its rays are straight";

  plan.repeatable = setup.mode == Mode::attenuation;
  plan.synchronises = XrayProjector::batches(setup.scan, setup.parts()) > 100;
  plan.working_bytes +=
      static_cast<double>(XrayProjector::device_bytes(setup.scan, setup.parts(), kernel));
  plan.set_up = [&setup, kernel](const Bindings& bindings) {
    const bool traces = kernel == XrayKernel::all_hits || kernel == XrayKernel::refracting;
    const xray::Bvh none;
    return make_runner([&setup,
                        projector = std::make_unique<XrayProjector>(
                            setup.scan, setup.scene.parts, kernel, traces ? setup.bvh() : none),
                        inputs = inputs_in(bindings.inputs), outputs = outputs_in(bindings.outputs),
                        stream = bindings.stream] {
      if (outputs.gradient != nullptr) {
        gpu::check(cudaMemsetAsync(outputs.gradient, 0,
                                   setup.scene.mesh.vertices.size() * sizeof(xray::Vec), stream));
      }
      projector->project(inputs, outputs, stream);
    });
  };
}

}  // namespace reprise::harness::xray_adapter
