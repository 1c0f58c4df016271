#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/simd.hpp"
#include "reference/geodesic/tracer.hpp"
#include "reference/support/threads.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;
using std::int64_t;

Problem prepare(const Request& request) {
  Options options(request);
  const bool has_impact = options.given(options.impact) || options.given(options.last_impact) ||
                          options.given(options.rays);
  if (has_impact && !options.given(options.mode)) options.resolve(options.mode, Mode::deflection);
  if (options.mode == Mode::deflection) return Problem::of<Sweep>(std::move(options));
  options.require(!has_impact, "impact, last_impact and rays are for mode=deflection");
  return Problem::of<Picture>(std::move(options));
}

void trace_part(const Picture& picture, const Integrator& integrator, bool in_lanes,
                std::span<const int64_t> pixels, const Bindings& bindings) {
  const Tables tables = tables_in(bindings);
  const Maps maps = maps_in(bindings);
  const auto image = output::image(bindings);
  if (in_lanes)
    return render_in_lanes(picture.metric, picture.scene, tables, integrator, maps, image, pixels);
  for (const int64_t pixel : pixels)
    render_pixel(picture.metric, picture.scene, tables, integrator, maps, image, pixel);
}

void trace_part(const Sweep& sweep, const Integrator& integrator, bool in_lanes,
                std::span<const int64_t> chosen, const Bindings& bindings) {
  const Rays rays = rays_in(bindings);
  if (in_lanes)
    return deflect_in_lanes(rays, sweep.metric, integrator, sweep.capture_radius, chosen);
  for (const int64_t ray : chosen)
    rays.store(ray, deflect(sweep.metric, integrator, sweep.capture_radius, rays.impacts[ray]));
}

template <class Setup>
void bind_serial(Workload& workload, const std::string& name, Design design) {
  workload.bind(name, [design](const Setup& setup, const Bindings& bindings) {
    return make_reporting_runner([=, &setup](const Progress& progress) {
      const Integrator integrator = setup.integrator(design);
      const bool in_lanes = design == Design::lanes;
      const auto part = [&](int64_t first, int64_t end) {
        std::vector<int64_t> rays(end - first);
        for (int64_t& ray : rays) ray = bindings.units[first++];
        trace_part(setup, integrator, in_lanes, rays, bindings);
      };
      parallel_ranges(bindings.units.size(),
                      in_lanes ? lane_rays_per_part : rays_per_part(integrator.method), part,
                      progress);
    });
  });
}

}  // namespace

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "Ray tracing around black holes, with a disc, moving spheres and Lua scenes";
  workload.paper = "Kuchelmeister et al., Comput. Phys. Commun. 183 (2012) 2282";
  workload.parameters = parameters();
  workload.prepare = prepare;
  workload.inputs = {input::cameras, input::worldlines, input::stars, input::panorama,
                     input::impacts};
  workload.outputs = {output::fate,     output::theta, output::phi,       output::radius,
                      output::redshift, output::delay, output::deflection};
  workload.porting = {.outputs = workload.outputs, .sizes = {"frames", "width", "height", "rays"}};
  workload.outputs.insert(workload.outputs.end(),
                          {output::steps,
                           output::image,
                           {"image.png", "The first frame. frames/ has all of a sequence"},
                           {"deflection.csv", "In that mode"}});
  workload.observables = {
      {"deflection", "In radians, from infinity to infinity, of the ray at `impact`"},
      {"captured", "The share of a picture's rays; for deflection, 1 if that ray is"},
      {"on_disc", "The share of the rays"},
      {"on_spheres", "The share of the rays"},
      {"unfinished_rays", "Those that ran out of steps"},
      {"steps_per_ray", "Their mean"}};
  workload.implementations = {
      serial("reference",
             "Hamilton's equations, with adaptive steps far finer than `accuracy` needs")
          .tagged(Design::strict),
      serial("serial-adaptive", "`paper` on the CPU").tagged(Design::adaptive),
      serial("serial-fixed", "`paper-fixed` on the CPU").tagged(Design::fixed),
      serial("serial-taylor", "`tuned` on the CPU").tagged(Design::taylor),
      serial("simd", "`serial-taylor` in a vector's lanes").tagged(Design::lanes),
      on_gpu("tuned", "Taylor series of Kerr and Newman's separated equations")
          .tagged(Design::taylor),
      paper_design("paper", "Hamilton's equations of any metric, by adaptive Runge-Kutta")
          .tagged(Design::adaptive),
      paper_design("paper-fixed", "The same with a fixed step").tagged(Design::fixed)};
  for (const Implementation& each : workload.implementations) {
    if (each.processor != Processor::cpu) continue;
    bind_serial<Picture>(workload, each.name, each.tag<Design>());
    bind_serial<Sweep>(workload, each.name, each.tag<Design>());
  }
  workload.capacity_parameter = "frames";
  workload.also_shown = {"steps_per_ray"};
}

}  // namespace reprise::harness::geodesic_adapter
