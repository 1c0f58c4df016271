#include "harness/workloads/geodesic/problems.hpp"

namespace reprise::harness {
namespace geodesic_adapter {

std::optional<Plan> refusal(const Implementation& implementation, const geodesic::Metric& metric) {
  if (geodesic::kerr_spin(metric)) return std::nullopt;
  if (implementation.name == "tuned")
    return Plan{.unsupported = "its equations are Kerr's, so `paper` runs", .stand_in = "paper"};
  if (implementation.name == "serial-taylor")
    return Plan{.unsupported = "its equations are Kerr's"};
  return std::nullopt;
}

namespace {

std::unique_ptr<Problem> prepare(Parameters& parameters, std::uint64_t seed) {
  Request request(parameters, seed);
  Options& options = request.options;
  const bool has_impact =
      options.given("impact") || options.given("last_impact") || options.given("rays");
  if (has_impact && !options.given("mode")) options.resolve("mode", "deflection");
  const bool is_image = options.text("mode") == "image";
  options.require(!(is_image && has_impact), {},
                  "impact, last_impact and rays are for mode=deflection");
  auto problem = is_image ? prepare_image(request, seed) : prepare_deflection(request);
  for (const auto& [name, value] : options.values()) parameters.resolve(name, value);
  return problem;
}

}  // namespace
}  // namespace geodesic_adapter

Workload geodesic_workload() {
  const std::vector<ArrayHelp> maps{
      {"fate", "0 sky, 1 captured, 2 disc, 3 unfinished, 4 + k sphere k; as [frame][row][column]"},
      {"theta", "Where the ray comes from; on a sphere, about its centre"},
      {"phi", "The same, from -pi to pi"},
      {"radius", "The r that it comes from; 0 for the sky at infinity"},
      {"redshift", "The frequency seen, over the frequency emitted"},
      {"delay", "With spheres or `delay`: the light's travel time"},
      {"deflection", "In that mode, the angle of each ray, or 0 if it is captured"}};
  std::vector<ArrayHelp> outputs = maps;
  outputs.insert(outputs.end(), {{"steps", "That each ray took"},
                                 {"image", "Red, green and blue for each ray"},
                                 {"image.png", "The first frame. frames/ has all of a sequence"},
                                 {"deflection.csv", "In that mode"}});
  const auto serial = [](const char* name, const char* summary) {
    return Implementation{name, Role::reference, Processor::cpu, false, summary};
  };
  return {
      .name = "geodesic",
      .summary = "Ray tracing around black holes, with a disc, moving spheres and Lua scenes",
      .paper = "Kuchelmeister et al., Comput. Phys. Commun. 183 (2012) 2282",
      .parameters = geodesic_adapter::parameters(),
      .inputs = {{"cameras", "For each frame: t, then position, forward, right, up and velocity"},
                 {"worldlines", "For each sphere and time, a Pose of reference/geodesic/scene.hpp"},
                 {"stars", "Direction, brightness and temperature"},
                 {"panorama", "In place of the stars"},
                 {"impacts", "For deflection"}},
      .outputs = outputs,
      .observables = {{"deflection",
                       "In radians, from infinity to infinity, of the ray at `impact`"},
                      {"captured",
                       "The share of a picture's rays; for deflection, 1 if that ray is"},
                      {"on_disc", "The share of the rays"},
                      {"on_spheres", "The share of the rays"},
                      {"unfinished_rays", "Those that ran out of steps"},
                      {"steps_per_ray", "Their mean"}},
      .implementations =
          {serial("reference",
                  "Hamilton's equations, with adaptive steps far finer than `accuracy` needs"),
           serial("serial-adaptive", "`paper` on one core"),
           serial("serial-fixed", "`paper-fixed` on one core"),
           serial("serial-taylor", "`tuned` on one core"),
           {.name = "tuned",
            .summary = "Taylor series of Kerr's separated equations; for another metric, `paper`"},
           {.name = "paper",
            .from_paper = true,
            .summary = "Hamilton's equations of any metric, by adaptive Runge-Kutta"},
           {.name = "paper-fixed", .from_paper = true, .summary = "The same with a fixed step"}},
      .prepare = geodesic_adapter::prepare,
      .porting = {.outputs = maps, .sizes = {"frames", "width", "height", "rays"}},
      .capacity_parameter = "frames",
      .also_shown = {"steps_per_ray"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::geodesic_workload();
}
