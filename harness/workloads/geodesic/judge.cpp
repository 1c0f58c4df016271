// Near the photon orbits an error grows by about e^pi each half turn, so two right tracers differ
// in a few pixels. Hence percentiles and shares, and no maximum.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/geodesic/arrays.hpp"
#include "harness/workloads/geodesic/problems.hpp"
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

Vec direction_of(const Hit& hit) {
  return {std::sin(hit.theta) * std::cos(hit.phi), std::sin(hit.theta) * std::sin(hit.phi),
          std::cos(hit.theta)};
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
      const auto errors = errors_of(got, expected);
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

  void append_checks(Against against, std::vector<Check>& checks) const {
    constexpr std::array names{"place", "redshift", "delay"};
    constexpr std::array things{"the sky", "", "the disc", "", "the spheres"};
    for (int i = 0; i < (scene_.keeps_time ? 3 : 2); ++i) {
      std::array<double, things.size()> errors{};
      std::ranges::transform(errors_[i], errors.begin(),
                             [](const auto& each) { return quantile(each, percentile); });
      const auto worst = std::ranges::max_element(errors);
      checks.push_back(check_bound(
          names[i], against, *worst,
          {limit_, 1,
           "the stated accuracy, at the 99th percentile on each of the sky, the disc and the "
           "spheres"},
          fmt::format("on {}; a lower `tolerance` or `step` lessens an integrator's error",
                      things[worst - errors.begin()])));
    }
    const double rays = std::max(1.0, static_cast<double>(rays_));
    const double allowed = std::max(1e-4 + limit_, rays >= 100 ? 1 / rays : 0);
    checks.push_back(check_bound("fate", against, static_cast<double>(strays_) / rays,
                                 {allowed, 1,
                                  "the share of rays that end on something else or far off, as "
                                  "those may that pass within the error of an edge"},
                                 first_stray_));
  }

 private:
  static constexpr int quantities = 3;

  // A place's error is an angle, or a distance over r.
  std::array<double, quantities> errors_of(const Hit& got, const Hit& expected) const {
    const Vec apart = direction_of(got) - direction_of(expected);
    const bool on_sphere = expected.fate >= Fate::first_sphere;
    const double lever =
        on_sphere ? scene_.spheres[expected.fate - Fate::first_sphere].radius / expected.radius : 1;
    const auto relative = [](double a, double b) {
      return std::abs(a - b) / std::max(1.0, std::abs(b));
    };
    return {std::hypot(lever * std::sqrt(dot(apart, apart)), relative(got.radius, expected.radius)),
            std::abs(got.redshift / expected.redshift - 1), relative(got.delay, expected.delay)};
  }

  const Scene& scene_;
  double limit_;
  std::vector<double> errors_[quantities][Fate::first_sphere + 1];
  int64_t rays_ = 0;
  int64_t strays_ = 0;
  std::string first_stray_;
};

class Judge {
 public:
  Judge(const Setup& setup, const Evidence& evidence)
      : setup_(setup),
        scene_(setup.scene),
        evidence_(evidence),
        rays_(evidence.implementation.role == Role::reference ? evidence.units
                                                              : Units(scene_.pixels())),
        tables_(tables_in(views_of(evidence.inputs))),
        outputs_(in_fp64(evidence.outputs)),
        maps_(maps_in(views_of(outputs_))) {}

  Verdict verdict(const Accuracy& accuracy, double limit) const {
    Verdict verdict = count_fates();
    if (evidence_.expected == nullptr) {
      check_by_other_equations(accuracy, verdict.checks);
      return verdict;
    }
    Comparison comparison(scene_, limit);
    const Maps expected = maps_in(views_of(*evidence_.expected));
    for (int64_t i = 0; i < evidence_.units.size(); ++i) {
      const int64_t pixel = evidence_.units[i];
      comparison.add(pixel, maps_.load(pixel), expected.load(pixel));
    }
    comparison.append_checks(Against::reference, verdict.checks);
    if (outputs_.contains("image") && verdict.checks.front().passed)
      verdict.checks.push_back(check_colours());
    return verdict;
  }

 private:
  static Arrays in_fp64(Arrays arrays) {
    for (auto& [name, array] : arrays) {
      if (array.spec().dtype == DType::f32) array = array.converted(DType::f64);
    }
    return arrays;
  }

  Verdict count_fates() const {
    std::array<double, Fate::first_sphere + 1> counts{};
    double invalid = 0, steps = 0;
    for (int64_t i = 0; i < rays_.size(); ++i) {
      const Hit hit = maps_.load(rays_[i]);
      invalid += is_valid(scene_, hit) ? 0 : 1;
      ++counts[std::min<int>(hit.fate, Fate::first_sphere)];
      if (maps_.steps != nullptr) steps += maps_.steps[rays_[i]];
    }
    const auto rays = static_cast<double>(rays_.size());
    const double unfinished = counts[Fate::unfinished];
    Verdict verdict{
        {check_bound("finite", Against::oracle, invalid,
                     {0, 1, "a count of rays with no fate, or a value that is not"},
                     "a ray has no fate, or a value that is not finite"),
         check_bound("finished", Against::oracle, unfinished / rays,
                     {most_unfinished, 1, "the share of rays that reach nothing"},
                     "rays ran out of steps or diverged: raise `max_steps`, or lower `step`")},
        {{"captured", {counts[Fate::captured] / rays}},
         {"on_disc", {counts[Fate::disc] / rays}},
         {"on_spheres", {counts[Fate::first_sphere] / rays}},
         {"unfinished_rays", {unfinished}}}};
    if (unfinished > 0)
      add_warnings(verdict.checks.back(),
                   {fmt::format("{} rays are unfinished, and magenta", unfinished)});
    if (maps_.steps != nullptr) verdict.observables["steps_per_ray"] = {steps / rays};
    return verdict;
  }

  // For the reference. Where the equations do not separate, it can only be shown to have converged.
  void check_by_other_equations(const Accuracy& accuracy, std::vector<Check>& checks) const {
    const Integrator own = accuracy.strict(Method::adaptive);
    Integrator other =
        accuracy.strict(kerr_spin(setup_.metric) ? Method::separated : Method::adaptive);
    other.tolerance /= other.method == Method::separated ? 100 : 10;
    Comparison comparison(scene_, accuracy.limit / 4);
    for (const int64_t pixel : thinned(rays_, retraced_rays))
      comparison.add(pixel, maps_.load(pixel), trace(setup_.metric, scene_, tables_, other, pixel));
    comparison.append_checks(Against::oracle, checks);

    double worst = 0;
    for (const int64_t pixel : thinned(rays_, conserving_rays)) {
      if (maps_.fate[pixel] == Fate::captured) continue;  // The metric loses digits at the horizon.
      const auto [hamiltonian, carter] = drift(setup_.metric, scene_, tables_, own, pixel);
      if (!(hamiltonian + carter <= worst)) worst = hamiltonian + carter;
    }
    checks.push_back(
        check_bound("conservation", Against::oracle, worst,
                    {accuracy.limit / 4, 1,
                     "the drift of H and of Carter's constant, within a quarter of the accuracy"},
                    "along some ray"));
  }

  // From the run's own maps, as a star is brighter or dimmer for a shift far below `accuracy`.
  Check check_colours() const {
    const auto image = outputs_.at("image").values<std::uint8_t>();
    std::vector<double> errors;
    for (const int64_t pixel : thinned(rays_, shaded_rays)) {
      int worst = 0;
      for (int64_t i = 3 * pixel; const int level : shade(scene_, tables_, maps_.load(pixel)))
        worst = std::max(worst, std::abs(image[i++] - level));
      errors.push_back(worst);
    }
    return check_bound("image", Against::reference, quantile(errors, 0.999),
                       {1, 1, "one level of rounding, at the 99.9th percentile"},
                       "the colours differ");
  }

  const Setup& setup_;
  const Scene& scene_;
  const Evidence& evidence_;
  Units rays_;  // Those that this run has traced.
  Tables tables_;
  Arrays outputs_;
  Maps maps_;
};

}  // namespace

Verdict judge_image(const Setup& setup, const Accuracy& accuracy, double limit,
                    const Evidence& evidence) {
  return Judge(setup, evidence).verdict(accuracy, limit);
}

}  // namespace reprise::harness::geodesic_adapter
