#include "harness/workloads/geodesic/arrays.hpp"
#include "reference/geodesic/orbits.hpp"
#include "reference/geodesic/tracer.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

using namespace geodesic;
using geodesic_adapter::Setup;

// What the tracer is given, for a bug to spoil.
struct Job {
  Setup setup;
  Integrator integrator;
};

void run(const Job& job, const Bindings& bindings) {
  const Setup& setup = job.setup;
  const Maps maps = geodesic_adapter::maps_in(bindings.outputs);
  if (const auto* impacts = data_of<double>(bindings.inputs, "impacts")) {
    const Deflection found =
        deflect(setup.metric, job.integrator, setup.scene.capture_radius, impacts[0]);
    *maps.fate = found.fate;
    *data_of<double>(bindings.outputs, "deflection") = found.angle;
    return;
  }
  Tables tables = geodesic_adapter::tables_in(bindings.inputs);
  tables.cameras = setup.cameras.data();
  tables.worldlines = setup.worldlines.data();
  for (std::int64_t pixel = 0; pixel < setup.scene.pixels(); ++pixel)
    render_pixel(setup, job.integrator, tables, maps,
                 data_of<std::uint8_t>(bindings.outputs, "image"), pixel);
}

}  // namespace

Workload geodesic_with_bugs(Workload real) {
  const auto job = std::make_shared<std::optional<Job>>();
  const auto learn = [job](Parameters& parameters, std::uint64_t seed) {
    const geodesic_adapter::Request request(parameters, seed);
    *job = {Setup(request), geodesic_adapter::Accuracy(request.options, 1).of(Method::separated)};
  };
  const auto bug = [job](const char* name, void (*before)(Job&),
                         void (*after)(const Scene&, const Views&) = nullptr) {
    return Bug{name, [=](const Bindings& bindings) {
                 Job changed = **job;
                 if (before != nullptr) before(changed);
                 run(changed, bindings);
                 if (after != nullptr) after(changed.setup.scene, bindings.outputs);
               }};
  };
  return plant(std::move(real),
               {bug("no-bug", nullptr),
                bug("traced-forwards",
                    [](Job& job) { job.setup.metric = Kerr{-*kerr_spin(job.setup.metric)}; }),
                bug("loose-steps", [](Job& job) { job.integrator.tolerance = 1e-5; }),
                bug("stops-short", [](Job& job) { job.setup.scene.sky.radius = 1e6; }),
                bug("spheres-seen-late", [](Job& job) { job.setup.scene.timeline.start += 1e-3; }),
                bug("gives-up", [](Job& job) { job.integrator.max_steps = 12; }),
                bug("no-beaming", [](Job& job) { job.setup.scene.exposure *= 0.9F; }),
                bug("no-jump-at-the-pole", nullptr,
                    [](const Scene& scene, const Views& outputs) {
                      for (int row = 0; row < scene.height; ++row)
                        data_of<double>(outputs, "phi")[row * scene.width + scene.width / 2] +=
                            3.14;
                    })},
               learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::geodesic_with_bugs(workload);
}
