#include <cmath>

#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/tracer.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;

// What the tracer is given, for a bug to spoil.
struct Job {
  Metric metric;
  Scene scene;
  Integrator integrator;
};

Job job_of(const Options& options, const Scene& scene) {
  Accuracy usual = options.aim();
  usual.sensitivity = 1;
  return {options.metric, scene, usual.of(Method::separated)};
}

Job job_of(const Problem& problem, const Bindings& bindings) {
  if (input::impacts.is_in(bindings)) {
    const auto& sweep = problem.setup<Sweep>();
    return job_of(sweep, {.capture_radius = sweep.capture_radius});
  }
  return job_of(problem.setup<Picture>(), problem.setup<Picture>().scene);
}

void run(const Job& job, const Bindings& bindings) {
  if (input::impacts.is_in(bindings))
    return reference::deflect_rays(rays_in(bindings), job.metric, job.integrator,
                                   job.scene.capture_radius);
  reference::trace_rays(job.metric, job.scene, tables_in(bindings), job.integrator,
                        maps_in(bindings));
  reference::shade_rays(job.scene, tables_in(bindings), maps_in(bindings), output::image(bindings));
}

// It takes a case of either mode, and so finds its Setup itself.
Bug bug(const char* name, void (*before)(Job&),
        void (*after)(const Scene&, const Maps&) = nullptr) {
  Bug made(name, [](const Bindings&) {});
  made.set_up = [=](const Problem& problem, const Bindings& bindings) {
    Job job = job_of(problem, bindings);
    if (before != nullptr) before(job);
    return make_runner([=] {
      run(job, bindings);
      if (after != nullptr) after(job.scene, maps_in(bindings));
    });
  };
  return made;
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(workload,
        {bug("no-bug", nullptr),
         bug("traced-forwards",
             [](Job& job) { job.metric = Kerr{-as_kerr_newman(job.metric)->spin}; }),
         bug("no-charge", [](Job& job) { job.metric = Kerr{as_kerr_newman(job.metric)->spin}; }),
         bug("loose-steps", [](Job& job) { job.integrator.tolerance = 1e-5; }),
         bug("stops-short", [](Job& job) { job.scene.sky.radius = 1e6; }),
         bug("spheres-seen-late", [](Job& job) { job.scene.timeline.start += 1e-3; }),
         bug("gives-up", [](Job& job) { job.integrator.max_steps = 12; }),
         bug("no-beaming", [](Job& job) { job.scene.exposure *= 0.9F; }),
         bug("no-shadow", nullptr,
             [](const Scene& scene, const Maps& maps) {
               for (std::int64_t pixel = 0; pixel < scene.pixels(); ++pixel) {
                 if (maps.fate[pixel] == Fate::captured)
                   maps.store(pixel, {.fate = Fate::sky, .theta = 1, .redshift = 1});
               }
             }),
         bug("one-wrong-ray", nullptr,
             [](const Scene& scene, const Maps& maps) { maps.phi[scene.width + 2] += 1e-4; }),
         bug("no-jump-at-the-pole", nullptr, [](const Scene& scene, const Maps& maps) {
           for (int row = 0; row < scene.height; ++row) {
             double& phi = maps.phi[row * scene.width + scene.width / 2];
             phi -= std::copysign(3.14, phi);
           }
         })});
}

}  // namespace reprise::harness::geodesic_adapter
