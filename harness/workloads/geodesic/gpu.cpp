#include "gpu/geodesic/tracer.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/tracer.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

// The multiply-adds of one step's series products and sums, at order 12. Events add to that.
constexpr double flops_per_taylor_step = 2 * 510;
constexpr std::int64_t pilot_rays = 499;

// Of a few rays that are spread over the picture.
double mean_steps(const Picture& picture, const geodesic::Integrator& integrator) {
  const geodesic::Tables tables = tables_in(picture.inputs);
  double steps = 0;
  for (std::int64_t i = 0; i < pilot_rays; ++i) {
    const std::int64_t pixel = i * picture.scene.pixels() / pilot_rays;
    steps += trace(picture.metric, picture.scene, tables, integrator, pixel).steps;
  }
  return steps / pilot_rays;
}

}  // namespace

void render_on_gpu(const Picture& picture, const geodesic::Integrator& integrator,
                   const Bindings& bindings) {
  const geodesic::Tables tables = tables_in(bindings);
  const geodesic::Maps maps = maps_in(bindings);
  gpu::trace_rays(picture.metric, picture.scene, tables, integrator, maps, bindings.stream);
  gpu::shade_rays(picture.scene, tables, maps, output::image(bindings), bindings.stream);
}

extern "C" void reprise_define_gpu(Workload& workload) {
  for (const Implementation& implementation : workload.implementations) {
    if (implementation.processor != Processor::gpu) continue;
    const auto design = implementation.tag<Design>();
    workload.bind(implementation.name, [design](const Picture& picture, Plan& plan) {
      const geodesic::Integrator integrator = picture.integrator(design);
      if (integrator.method == geodesic::Method::separated && !picture.scene.keeps_time) {
        plan.work.demands[resource::fp64] = static_cast<double>(picture.scene.pixels()) *
                                            mean_steps(picture, integrator) * flops_per_taylor_step;
      }
      plan.set_up = [&picture, integrator](const Bindings& bindings) {
        return make_runner([=, &picture] { render_on_gpu(picture, integrator, bindings); });
      };
    });
    workload.bind(implementation.name, [design](const Sweep& sweep, const Bindings& bindings) {
      return [&sweep, rays = rays_in(bindings), integrator = sweep.integrator(design),
              stream = bindings.stream] {
        gpu::deflect_rays(rays, sweep.metric, integrator, sweep.capture_radius, stream);
      };
    });
  }
}

}  // namespace reprise::harness::geodesic_adapter
