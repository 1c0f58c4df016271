#include "gpu/geodesic/generic.cuh"
#include "gpu/geodesic/separated.cuh"
#include "gpu/geodesic/tracer.hpp"

namespace reprise::gpu {
namespace {

using namespace geodesic_kernels;

template <class Job>
void queue_generic(const Metric& metric, const Integrator& integrator, const Job& job,
                   cudaStream_t stream) {
  const auto queue_for = [&]<class Given>(const Given& given) {
    const auto& [method, tolerance, step, max_steps] = integrator;
    if (method == Method::fixed) {
      queue(GenericSpacetime<Given, Method::fixed>{given, tolerance, step}, max_steps, job, stream);
    } else {
      queue(GenericSpacetime<Given, Method::adaptive>{given, tolerance}, max_steps, job, stream);
    }
  };
  std::visit(queue_for, metric);
}

}  // namespace

void trace_rays(const Metric& metric, const Scene& scene, const Tables& tables,
                const Integrator& integrator, const Maps& maps, cudaStream_t stream) {
  const Picture picture{scene, tables, maps};
  if (integrator.method != Method::separated)
    return queue_generic(metric, integrator, picture, stream);
  const Hole hole(as_kerr_newman(metric).value());
  if (scene.keeps_time) {
    queue(SeparatedSpacetime<true>{hole, integrator.tolerance, scene.reach}, integrator.max_steps,
          picture, stream);
  } else {
    queue(SeparatedSpacetime<false>{hole, integrator.tolerance}, integrator.max_steps, picture,
          stream);
  }
}

void deflect_rays(const geodesic::Rays& rays, const Metric& metric, const Integrator& integrator,
                  double capture_radius, cudaStream_t stream) {
  const Beam beam{rays.size(), capture_radius, rays.impacts.data(), rays.fates.data(),
                  rays.angles.data()};
  if (integrator.method != Method::separated)
    return queue_generic(metric, integrator, beam, stream);
  queue(SeparatedSpacetime<false>{Hole(as_kerr_newman(metric).value()), integrator.tolerance},
        integrator.max_steps, beam, stream);
}

}  // namespace reprise::gpu
