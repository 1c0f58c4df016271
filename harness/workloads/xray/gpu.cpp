#include "gpu/support/error.hpp"
#include "gpu/xray/projector.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::xray_adapter {
namespace {

void plan_kernel(const Setup& setup, gpu::XrayKernel kernel, Plan& plan) {
  using gpu::XrayKernel;
  using gpu::XrayProjector;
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
                        inputs = inputs_in(bindings), outputs = outputs_in(bindings),
                        stream = bindings.stream] {
      if (outputs.gradient != nullptr) {
        gpu::check(cudaMemsetAsync(outputs.gradient, 0,
                                   setup.scene.mesh.vertices.size() * sizeof(xray::Vec), stream));
      }
      projector->project(inputs, outputs, stream);
    });
  };
}

}  // namespace

extern "C" void reprise_define_gpu(Workload& workload) {
  using enum gpu::XrayKernel;
  workload.bind("tuned", [](const Setup& setup, Plan& plan) {
    plan_kernel(setup, setup.refracts() ? refracting : rasteriser, plan);
  });
  workload.bind("paper", [](const Setup& setup, Plan& plan) {
    if (!setup.refracts() &&
        gpu::XrayProjector::suits_thread_per_face(setup.scan, setup.scene.parts))
      return plan_kernel(setup, thread_per_face, plan);
    plan.unsupported = "it needs straight rays, a flat detector and meshes clear of the source";
  });
  workload.bind("all-hits", [](const Setup& setup, Plan& plan) {
    if (!setup.refracts()) return plan_kernel(setup, all_hits, plan);
    plan.unsupported = cannot_refract;
  });
}

}  // namespace reprise::harness::xray_adapter
