#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/tracer.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

constexpr std::int64_t rays_per_report = 4096;

Problem prepare(const Request& request) {
  Options options(request);
  const bool has_impact = options.given(options.impact) || options.given(options.last_impact) ||
                          options.given(options.rays);
  if (has_impact && !options.given(options.mode)) options.resolve(options.mode, Mode::deflection);
  if (options.mode == Mode::deflection) return Problem::of<Sweep>(std::move(options));
  options.require(!has_impact, "impact, last_impact and rays are for mode=deflection");
  return Problem::of<Picture>(std::move(options));
}

void bind_serial(Workload& workload, const std::string& name, Design design) {
  workload.bind(name, [design](const Picture& picture, const Bindings& bindings) {
    return make_reporting_runner([&picture, integrator = picture.integrator(design),
                                  units = bindings.units, tables = tables_in(bindings),
                                  maps = maps_in(bindings),
                                  image = output::image(bindings)](const Progress& progress) {
      for (std::int64_t i = 0; i < units.size(); ++i) {
        render_pixel(picture.metric, picture.scene, tables, integrator, maps, image, units[i]);
        if ((i + 1) % rays_per_report == 0)
          progress(static_cast<double>(i) / static_cast<double>(units.size()));
      }
    });
  });
  workload.bind(name, [design](const Sweep& sweep, const Bindings& bindings) {
    return [&sweep, integrator = sweep.integrator(design), units = bindings.units,
            all = rays_in(bindings)] {
      for (std::int64_t i = 0; i < units.size(); ++i) {
        const auto own = [&](auto array) { return array.subspan(units[i], 1); };
        reference::deflect_rays({own(all.impacts), own(all.fates), own(all.angles)}, sweep.metric,
                                integrator, sweep.capture_radius);
      }
    };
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
      serial("serial-adaptive", "`paper` on one core").tagged(Design::adaptive),
      serial("serial-fixed", "`paper-fixed` on one core").tagged(Design::fixed),
      serial("serial-taylor", "`tuned` on one core").tagged(Design::taylor),
      on_gpu("tuned", "Taylor series of Kerr's separated equations; for another metric, `paper`")
          .tagged(Design::taylor),
      paper_design("paper", "Hamilton's equations of any metric, by adaptive Runge-Kutta")
          .tagged(Design::adaptive),
      paper_design("paper-fixed", "The same with a fixed step").tagged(Design::fixed)};
  for (const Implementation& each : workload.implementations) {
    if (each.processor == Processor::cpu) bind_serial(workload, each.name, each.tag<Design>());
  }
  workload.capacity_parameter = "frames";
  workload.also_shown = {"steps_per_ray"};
}

}  // namespace reprise::harness::geodesic_adapter
