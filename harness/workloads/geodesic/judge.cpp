// Near the photon orbits an error grows by about e^pi each half turn, so two right tracers differ
// in a few pixels. Hence percentiles and shares, and no maximum.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/shading.hpp"
#include "reference/geodesic/tracer.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;
using std::int64_t;

constexpr double percentile = 0.99;
// A ray whose error is so many limits, or so large, counts with those whose fate differs.
constexpr double stray_factor = 1e4;
constexpr double stray_error = 0.3;
constexpr double most_unfinished = 1e-4;
constexpr int64_t retraced_rays = 500;
constexpr int64_t conserving_rays = 50;
constexpr int64_t shaded_rays = 100'000;

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto rank =
      values.begin() + static_cast<int64_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, rank);
  return *rank;
}

// At most so many of them, evenly.
std::vector<int64_t> thinned(const Units& units, int64_t most) {
  std::vector<int64_t> chosen(std::min(units.size(), most));
  for (int64_t i = 0; i < std::ssize(chosen); ++i)
    chosen[i] = units[(2 * i + 1) * units.size() / (2 * std::ssize(chosen))];
  return chosen;
}

bool is_valid(const Scene& scene, const Hit& hit) {
  return hit.fate < Fate::first_sphere + scene.sphere_count &&
         std::isfinite(hit.theta + hit.phi + hit.radius + hit.redshift + hit.delay);
}

// The errors of the rays of one run, by what they meet, as a small thing has few.
class Comparison {
 public:
  Comparison(const Scene& scene, double limit) : scene_(scene), limit_(limit) {}

  void add(int64_t pixel, const Hit& got, const Hit& expected) {
    if (expected.fate == Fate::unfinished) return;
    ++rays_;
    double error = got.fate == expected.fate && is_valid(scene_, got) ? 0 : infinity;
    if (error == 0 && expected.fate != Fate::captured) {
      const auto errors = errors_of(scene_, got, expected);
      for (int i = 0; i < quantities; ++i)
        errors_[i][std::min<int>(expected.fate, Fate::first_sphere)].push_back(errors[i]);
      error = std::ranges::max(errors);
    }
    if (error > std::min(stray_factor * limit_, stray_error) && strays_++ == 0) {
      first_stray_ = fmt::format(
          "the first is at [{}, {}, {}], with fate {} for {}", pixel / scene_.width / scene_.height,
          pixel / scene_.width % scene_.height, pixel % scene_.width, got.fate, expected.fate);
    }
  }

  void report(Against against, Verdict& verdict) const {
    constexpr std::array names{"place", "redshift", "delay"};
    constexpr std::array things{"the sky", "", "the disc", "", "the spheres"};
    for (int i = 0; i < (scene_.keeps_time ? 3 : 2); ++i) {
      std::array<double, things.size()> errors{};
      std::ranges::transform(errors_[i], errors.begin(),
                             [](const auto& each) { return quantile(each, percentile); });
      const auto worst = std::ranges::max_element(errors);
      verdict.add(check_bound(
          names[i], against, *worst,
          {limit_, 1,
           "the stated accuracy, at the 99th percentile on each of the sky, the disc and the "
           "spheres"},
          fmt::format("on {}; a lower `tolerance` or `step` lessens an integrator's error",
                      things[worst - errors.begin()])));
    }
    const double rays = std::max(1.0, static_cast<double>(rays_));
    const double allowed = std::max(1e-4 + limit_, rays >= 100 ? 1 / rays : 0);
    verdict.add(check_bound("fate", against, static_cast<double>(strays_) / rays,
                            {allowed, 1,
                             "the share of rays that end on something else or far off, as "
                             "those may that pass within the error of an edge"},
                            first_stray_));
  }

 private:
  static constexpr int quantities = 3;

  const Scene& scene_;
  double limit_;
  std::vector<double> errors_[quantities][Fate::first_sphere + 1];
  int64_t rays_ = 0;
  int64_t strays_ = 0;
  std::string first_stray_;
};

// The reference traces only its sample, and every other run all rays.
Units traced_by(const Evidence& run, const Scene& scene) {
  return run.implementation.role == Role::reference ? run.units : Units(scene.pixels());
}

void count_fates(const Scene& scene, const Evidence& run, Verdict& verdict) {
  const Units traced = traced_by(run, scene);
  const Maps maps = maps_in(run);
  std::array<double, Fate::first_sphere + 1> counts{};
  double invalid = 0, steps = 0;
  for (int64_t i = 0; i < traced.size(); ++i) {
    const Hit hit = maps.load(traced[i]);
    invalid += is_valid(scene, hit) ? 0 : 1;
    ++counts[std::min<int>(hit.fate, Fate::first_sphere)];
    if (maps.steps != nullptr) steps += maps.steps[traced[i]];
  }
  const auto rays = static_cast<double>(traced.size());
  const double unfinished = counts[Fate::unfinished];
  verdict.add(check_bound("finite", Against::oracle, invalid,
                          {0, 1, "a count of rays with no fate, or a value that is not"},
                          "a ray has no fate, or a value that is not finite"));
  verdict.add(check_bound("finished", Against::oracle, unfinished / rays,
                          {most_unfinished, 1, "the share of rays that reach nothing"},
                          "rays ran out of steps or diverged: raise `max_steps`, or lower `step`"));
  if (unfinished > 0)
    add_warnings(verdict.checks.back(),
                 {fmt::format("{} rays are unfinished, and magenta", unfinished)});
  verdict.observables = {{"captured", {counts[Fate::captured] / rays}},
                         {"on_disc", {counts[Fate::disc] / rays}},
                         {"on_spheres", {counts[Fate::first_sphere] / rays}},
                         {"unfinished_rays", {unfinished}}};
  if (maps.steps != nullptr) verdict.observables["steps_per_ray"] = {steps / rays};
}

// For the reference. Where the equations do not separate, it can only be shown to have converged.
void check_by_other_equations(const Picture& picture, const Evidence& run, Verdict& verdict) {
  const Scene& scene = picture.scene;
  const Tables tables = tables_in(run);
  const Maps maps = maps_in(run);
  const Units traced = traced_by(run, scene);
  Integrator other =
      picture.aim().strict(kerr_spin(picture.metric) ? Method::separated : Method::adaptive);
  other.tolerance /= other.method == Method::separated ? 100 : 10;
  Comparison comparison(scene, picture.accuracy / 4);
  for (const int64_t pixel : thinned(traced, retraced_rays))
    comparison.add(pixel, maps.load(pixel), trace(picture.metric, scene, tables, other, pixel));
  comparison.report(Against::oracle, verdict);

  const Integrator own = picture.integrator(Design::strict);
  double worst = 0;
  for (const int64_t pixel : thinned(traced, conserving_rays)) {
    if (maps.fate[pixel] == Fate::captured) continue;  // The metric loses digits at the horizon.
    const auto [hamiltonian, carter] = drift(picture.metric, scene, tables, own, pixel);
    if (!(hamiltonian + carter <= worst)) worst = hamiltonian + carter;
  }
  verdict.add(
      check_bound("conservation", Against::oracle, worst,
                  {picture.accuracy / 4, 1,
                   "the drift of H and of Carter's constant, within a quarter of the accuracy"},
                  "along some ray"));
}

// From the run's own maps, as a star is brighter or dimmer for a shift far below `accuracy`.
Check check_colours(const Scene& scene, const Evidence& run) {
  const Tables tables = tables_in(run);
  const Maps maps = maps_in(run);
  const auto image = output::image(run);
  std::vector<double> errors;
  for (const int64_t pixel : thinned(traced_by(run, scene), shaded_rays)) {
    int worst = 0;
    for (int64_t i = 3 * pixel; const int level : shade(scene, tables, maps.load(pixel)))
      worst = std::max(worst, std::abs(image[i++] - level));
    errors.push_back(worst);
  }
  return check_bound("image", Against::reference, quantile(errors, 0.999),
                     {1, 1, "one level of rounding, at the 99.9th percentile"},
                     "the colours differ");
}

void compare_rays(const Scene& scene, double limit, const Pairing& run, Verdict& verdict) {
  const Maps maps = maps_in(run);
  const Maps expected = maps_in(run.expected);
  Comparison comparison(scene, limit);
  for (int64_t i = 0; i < run.units.size(); ++i)
    comparison.add(run.units[i], maps.load(run.units[i]), expected.load(run.units[i]));
  comparison.report(Against::reference, verdict);
  if (output::image.is_in(run) && verdict.checks.front().passed)
    verdict.add(check_colours(scene, run));
}

Arrays in_fp64(Arrays arrays) {
  for (auto& [name, array] : arrays) {
    if (array.spec().dtype == DType::f32) array = array.converted(DType::f64);
  }
  return arrays;
}

}  // namespace

void declare_checks(const Picture& picture, Problem& problem) {
  problem.check([&picture](const Evidence& run, Verdict& verdict) {
    count_fates(picture.scene, run, verdict);
    add_warnings(verdict.checks.front(), picture.idle_settings());
  });
  problem.oracle(std::bind_front(check_by_other_equations, std::cref(picture)));
  problem.compare(std::bind_front(compare_rays, std::cref(picture.scene), picture.accuracy));
  problem.port.judge = [&picture](const Pairing& run, std::optional<DType> precision) {
    const Arrays outputs = in_fp64(run.outputs);
    const Arrays expected = in_fp64(run.expected);
    const Pairing widened{{run.implementation, run.inputs, outputs, run.units, run.known},
                          expected};
    Verdict verdict;
    count_fates(picture.scene, widened, verdict);
    compare_rays(picture.scene, picture.limit_for(precision), widened, verdict);
    return verdict;
  };
}

}  // namespace reprise::harness::geodesic_adapter
