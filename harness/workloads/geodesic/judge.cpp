#include <fmt/format.h>

#include <algorithm>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/tracer.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;
using std::int64_t;

constexpr double most_unfinished = 1e-4;
constexpr double most_strays = 1e-4;  // Beside a share as large as the limit.
constexpr int64_t retraced_rays = 500;
constexpr int64_t conserving_rays = 50;

std::string place_of(const Scene& scene, int64_t pixel) {
  return fmt::format("[{}, {}, {}]", pixel / scene.width / scene.height,
                     pixel / scene.width % scene.height, pixel % scene.width);
}

void report(const Scene& scene, const Differences& found, double limit, Against against,
            Verdict& verdict) {
  constexpr std::array names{"place", "redshift", "delay"};
  constexpr std::array things{"the sky", "", "the disc", "", "the spheres"};
  const bool both_err = against == Against::witness;
  for (int i = 0; i < (scene.keeps_time ? 3 : 2); ++i) {
    const auto worst = std::ranges::max_element(found.percentiles[i]);
    verdict.add(check_bound(
        names[i], against, *worst,
        {both_err ? 2 * limit : limit, 1,
         fmt::format("the stated accuracy{}, at the 99th percentile on each of the sky, the disc "
                     "and the spheres",
                     both_err ? " of each of the two" : "")},
        fmt::format("on {}; a lower `tolerance` or `step` lessens an integrator's error",
                    things[worst - found.percentiles[i].begin()])));
  }
  const double rays = std::max(1.0, static_cast<double>(found.rays));
  verdict.add(check_bound(
      "fate", against, static_cast<double>(found.strays.size()) / rays,
      {std::max(most_strays + limit, rays >= 100 ? 1 / rays : 0), 1,
       "the share of rays that end on something else or far off, as those may that pass within "
       "the error of an edge"},
      found.strays.empty() ? "" : "the first is at " + place_of(scene, found.strays.front())));
}

// A port need not keep to our ranges of the angles, nor to 0 for what does not apply.
void count_fates(const Scene& scene, const Maps& maps, const Units& traced, bool is_port,
                 Verdict& verdict) {
  const Census census = take_census(scene, maps, selection_of(traced));
  const auto rays = static_cast<double>(traced.size());
  const double unfinished = census.fates[Fate::unfinished];
  verdict.add(check_bound("finite", Against::oracle,
                          census.invalid + (is_port ? 0 : census.irregular),
                          {0, 1, "a count of rays with no fate, or a value that cannot be"},
                          "a ray has no fate, or a value that is not finite or not in its range"));
  verdict.add(check_bound("finished", Against::oracle, unfinished / rays,
                          {most_unfinished, 1, "the share of rays that reach nothing"},
                          "rays ran out of steps or diverged: raise `max_steps`, or lower `step`"));
  if (unfinished > 0)
    add_warnings(verdict.checks.back(),
                 {fmt::format("{} rays are unfinished, and magenta", unfinished)});
  verdict.observables = {{"captured", {census.fates[Fate::captured] / rays}},
                         {"on_disc", {census.fates[Fate::disc] / rays}},
                         {"on_spheres", {census.fates[Fate::first_sphere] / rays}},
                         {"unfinished_rays", {unfinished}}};
  if (maps.steps != nullptr) verdict.observables["steps_per_ray"] = {census.steps / rays};
}

// For the reference. Where the equations do not separate, it can only be shown to have converged.
void check_by_other_equations(const Picture& picture, const Evidence& run, Verdict& verdict) {
  // Faster code may be judged alone too, and does not promise these limits.
  if (run.implementation.tag<Design>() != Design::strict) return;
  const Scene& scene = picture.scene;
  const Tables tables = tables_in(run);
  const Maps maps = maps_in(run);
  const Selection traced = selection_of(run.computed);
  const double limit = picture.accuracy / 4;
  Integrator other =
      picture.aim().strict(as_kerr_newman(picture.metric) ? Method::separated : Method::adaptive);
  other.tolerance /= other.method == Method::separated ? 100 : 10;
  const auto again = [&](int64_t pixel) {
    return trace(picture.metric, scene, tables, other, pixel);
  };
  report(scene, compare_rays(scene, maps, again, traced.thinned(retraced_rays), limit), limit,
         Against::oracle, verdict);

  const Integrator own = picture.integrator(Design::strict);
  const WorstRay worst = worst_of(traced.thinned(conserving_rays), [&](int64_t pixel) {
    if (maps.fate[pixel] == Fate::captured) return 0.0;  // The metric loses digits at the horizon.
    const auto [hamiltonian, carter] = drift(picture.metric, scene, tables, own, pixel);
    return hamiltonian + carter;
  });
  verdict.add(check_bound(
      "conservation", Against::oracle, worst.error,
      {limit, 1, "the drift of H and of Carter's constant, within a quarter of the accuracy"},
      "at " + place_of(scene, worst.pixel)));
}

// Returns the rays that differ most.
std::vector<int64_t> compare_maps(const Scene& scene, const Maps& maps, const Maps& expected,
                                  const Pairing& run, double limit, Verdict& verdict) {
  Differences found = compare_rays(scene, maps, std::bind_front(&Maps::load, expected),
                                   selection_of(run.units), limit);
  report(scene, found, limit, run.is_of_a_witness ? Against::witness : Against::reference, verdict);
  return std::move(found.suspects);
}

void compare_pictures(const Picture& picture, const Pairing& run, Verdict& verdict) {
  const Scene& scene = picture.scene;
  const Maps maps = maps_in(run);
  const std::vector<int64_t> suspects =
      compare_maps(scene, maps, maps_in(run.expected), run, picture.accuracy, verdict);
  const Selection tried =
      Selection{std::ssize(suspects), [&](int64_t i) { return suspects[i]; }}.thinned(
          retraced_rays);
  const WorstRay ray = arbitrate(picture.metric, scene, tables_in(run),
                                 picture.integrator(Design::strict), maps, tried, picture.accuracy);
  verdict.add(check_bound(
      "each ray", Against::reference, ray.error,
      {suspect_factor, 1,
       fmt::format("in units of the accuracy, and more where the path magnifies errors; the "
                   "reference retraced {} of the {} rays that differ by so much",
                   tried.count, suspects.size())},
      "at " + place_of(scene, ray.pixel)));
  if (run.is_of_a_witness) return;

  // From the run's own maps, as a star is brighter or dimmer for a shift far below `accuracy`.
  constexpr double levels = 0.75;
  const WorstRay colour = compare_colours(scene, tables_in(run), maps, output::image(run),
                                          selection_of(run.computed), levels);
  verdict.add(check_bound(
      "image", Against::reference, std::max(0.0, colour.error - levels),
      {0, 1, "in any pixel, the levels beyond a half for rounding and a quarter for FP32"},
      "the colours differ at " + place_of(scene, colour.pixel)));
}

Arrays in_fp64(Arrays arrays) {
  for (auto& [name, array] : arrays) {
    if (array.spec().dtype == DType::f32) array = array.converted(DType::f64);
  }
  return arrays;
}

}  // namespace

void declare_checks(const Picture& picture, Problem& problem) {
  const Scene& scene = picture.scene;
  problem.division.tolerated_share = most_strays + picture.accuracy;
  problem.diagnostic(output::steps);
  problem.check([&](const Evidence& run, Verdict& verdict) {
    count_fates(scene, maps_in(run), run.computed, false, verdict);
    add_warnings(verdict.checks.front(), picture.idle_settings());
  });
  problem.oracle(std::bind_front(check_by_other_equations, std::cref(picture)));
  problem.compare(std::bind_front(compare_pictures, std::cref(picture)));
  problem.port.judge = [&](const Pairing& run, std::optional<DType> precision) {
    const Arrays outputs = in_fp64(run.outputs);
    const Arrays expected = in_fp64(run.expected);
    Verdict verdict;
    count_fates(scene, maps_in(outputs), Units(scene.pixels()), true, verdict);
    compare_maps(scene, maps_in(outputs), maps_in(expected), run, picture.limit_for(precision),
                 verdict);
    return verdict;
  };
}

}  // namespace reprise::harness::geodesic_adapter
