// A gradient is a sum over all views, which the reference may not have time for. So this works out
// a sample of vertices by another route: each of their faces against every ray that can meet it.
#include <fmt/format.h>

#include <numeric>
#include <unordered_map>

#include "harness/workloads/xray/probe.hpp"

namespace reprise::harness::xray_adapter {
namespace {

using reference::Shot;
using std::int64_t;
using xray::Vec;

constexpr int64_t ray_budget = 3'000'000;

// A vertex's gradient, and how far from it rays that are moved by the allowed shift could take it.
struct Estimate {
  Vec value;
  double slack = 0;
};

// Twice the areas, as the ray sees them, between it and the edge that faces each corner.
Vec areas_of(const xray::Ray& ray, const std::array<Vec, 3>& corners) {
  Vec areas;
  for (int k = 0; k < 3; ++k) {
    const Vec from = corners[(k + 1) % 3];
    areas[k] = dot(ray.direction, cross(from - ray.origin, corners[(k + 2) % 3] - from));
  }
  return areas;
}

class Estimator {
 public:
  Estimator(const Setup& setup, const Evidence& evidence, Accuracy accuracy)
      : setup_(setup),
        accuracy_(std::move(accuracy)),
        probe_(setup, setup.bvh(), evidence.inputs),
        projections_(evidence.outputs.at("projections")),
        measured_(inputs_in(views_of(evidence.inputs)).measured) {}

  // The vertex is the first of the corners.
  void add_face(const std::array<Vec, 3>& corners, int part, int64_t view, Estimate& estimate) {
    const xray::Pose pose = scan_.pose(view, part);
    for (std::size_t sample = 0; sample < scan_.samples.size(); ++sample) {
      const Shot shot(scan_, view, scan_.samples[sample]);
      const xray::Box box = pixels_under(shot, pose, corners);
      ++rays;
      for (auto row = static_cast<int>(box.low[1]); row <= box.high[1]; ++row) {
        for (auto col = static_cast<int>(box.low[0]); col <= box.high[0]; ++col)
          add_ray(corners, part, {view, row, col}, sample, shot, estimate);
      }
    }
  }

  int64_t rays = 0;

 private:
  using Slopes = std::vector<std::pair<double, double>>;  // With their uncertainties.

  xray::Box pixels_under(const Shot& shot, const xray::Pose& pose,
                         const std::array<Vec, 3>& corners) const {
    const xray::Box whole{{0, 0, 0}, {scan_.cols - 1.0, scan_.rows - 1.0, 0}};
    xray::Box box;
    for (const Vec& corner : corners) {
      const reference::ImagePoint seen = shot.image_of(pose.place(corner));
      if (!scan_.is_parallel && seen.depth <= 0) return whole;
      if (scan_.radius == 0) {
        box.add(Vec{seen.col, seen.row, 0});
        continue;
      }
      // On a cylinder an edge bends, but stays between its ends' columns.
      const double col =
          shot.landing({pose.place(corner), unit(pose.place(corner) - shot.ray(0, 0).origin)}).col;
      if (std::isnan(col)) return whole;
      box.add(xray::Box{{col, 0, 0}, {col, whole.high[1], 0}});
    }
    for (const int a : {0, 1}) {
      box.low[a] = std::clamp(std::ceil(box.low[a] - accuracy_.shift), 0.0, whole.high[a] + 1);
      box.high[a] = std::min(box.high[a] + accuracy_.shift, whole.high[a]);
    }
    return box;
  }

  void add_ray(const std::array<Vec, 3>& corners, int part, const Pixel& pixel, std::size_t sample,
               const Shot& shot, Estimate& estimate) {
    ++rays;
    const auto ray_at = [&](double col_shift, double row_shift) {
      return shot.ray(pixel.col + col_shift, pixel.row + row_shift)
          .seen_from(scan_.pose(pixel.view, part));
    };
    const xray::Ray ray = ray_at(0, 0);
    Vec areas = areas_of(ray, corners);
    const double doubt = 2 * (length(areas_of(ray_at(accuracy_.shift, 0), corners) - areas) +
                              length(areas_of(ray_at(0, accuracy_.shift), corners) - areas));
    const double signed_total = areas[0] + areas[1] + areas[2];
    if (signed_total < 0) areas = -1 * areas;
    const double total = std::abs(signed_total);
    const double least = std::ranges::min(areas.at);
    const Vec area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (least < -doubt || length(area) == 0) return;

    const Vec normal = unit(area);
    const double cosine = dot(normal, ray.direction);
    const double t = dot(normal, corners[0] - ray.origin) / cosine;
    const bool is_hit = least > 0 && t >= ray.start && t <= ray.end;
    if (!is_hit && least > doubt) return;
    const auto [weight, weight_slack] = weight_of(pixel, sample, part);
    const double gain = 1 / std::max(std::abs(cosine), xray::least_cosine);
    if (is_hit) estimate.value = estimate.value + weight * gain * areas[0] / total * normal;
    const double share_slack = least > doubt ? 2 * doubt / total : 1;
    estimate.slack +=
        gain * (std::abs(weight) * (share_slack + accuracy_.value.relative) + weight_slack);
  }

  // The loss's derivative by that ray's chord, and its uncertainty.
  std::pair<double, double> weight_of(const Pixel& pixel, std::size_t sample, int part) {
    const int64_t index = scan_.index(pixel.view, pixel.row, pixel.col);
    const double p = projections_.at(index).real();
    const double residual = p - (measured_ != nullptr ? measured_[index] : 0);
    const double residual_slack = 0x1p-23 * std::abs(p);
    if (scan_.samples.size() == 1 && scan_.spectrum.size() == 1) {
      const double mu = scan_.spectrum[0].mu[part];
      return {residual * mu, residual_slack * std::abs(mu)};
    }
    if (std::pair(pixel.view, part) != mixtures_of_) mixtures_.clear();
    mixtures_of_ = {pixel.view, part};
    const auto [entry, is_new] = mixtures_.try_emplace(index);
    if (is_new) entry->second = slopes_in_mixture(pixel, part, p);
    const auto [slope, slack] = entry->second[sample];
    return {residual * slope, residual_slack * std::abs(slope) + std::abs(residual) * slack};
  }

  // For each of the pixel's rays. A term is as far off as its exponent is.
  Slopes slopes_in_mixture(const Pixel& pixel, int part, double p) {
    const auto paths = probe_.paths(pixel).rays;
    const auto moved = probe_.paths(pixel, accuracy_.shift, accuracy_.shift).rays;
    rays += 10 * std::ssize(paths) * setup_.parts();
    const double exact = reference::mix(scan_, paths);
    const double moved_exact = reference::mix(scan_, moved);
    const double exponent_slack = accuracy_.value.relative * accuracy_.value.scale +
                                  static_cast<double>(paths.size()) * std::abs(p - exact);
    Slopes slopes;
    for (std::size_t ray = 0; ray < paths.size(); ++ray) {
      const double slope = reference::slopes_of(scan_, paths[ray], exact)[part];
      const double change = reference::slopes_of(scan_, moved[ray], moved_exact)[part] - slope;
      slopes.emplace_back(slope, 2 * (exponent_slack * std::abs(slope) + std::abs(change)));
    }
    return slopes;
  }

  const Setup& setup_;
  const xray::Scan& scan_ = setup_.scan;
  Accuracy accuracy_;
  Probe probe_;
  const Array& projections_;
  const float* measured_;
  std::pair<int64_t, int> mixtures_of_;  // A view and a part.
  std::unordered_map<int64_t, Slopes> mixtures_;
};

}  // namespace

Check check_gradient(const Setup& setup, const Evidence& evidence, const Units& views,
                     const Accuracy& accuracy) {
  const xray::Mesh& mesh = setup.scene.mesh;
  const auto vertices = std::ssize(mesh.vertices);
  std::vector<std::vector<int64_t>> uses(vertices);  // 3 * face + corner
  for (int64_t use = 0; use < 3 * std::ssize(mesh.faces); ++use)
    uses[mesh.faces[use / 3][use % 3]].push_back(use);
  auto stride = static_cast<int64_t>(0.618 * static_cast<double>(vertices));
  while (std::gcd(stride, vertices) != 1) ++stride;

  const Array& gradient = evidence.outputs.at("gradient");
  Estimator estimator(setup, evidence, accuracy);
  double worst = 0;
  std::string where;
  int64_t done = 0;
  for (; done < vertices && estimator.rays < ray_budget; ++done) {
    const int64_t vertex = done * stride % vertices;
    Estimate estimate;
    for (const int64_t use : uses[vertex]) {
      auto corners = mesh.corners(mesh.faces[use / 3]);
      std::ranges::rotate(corners, corners.begin() + use % 3);
      const auto starts_before = [&](const xray::Part& part) { return part.first_face <= use / 3; };
      const auto part =
          static_cast<int>(std::ranges::count_if(setup.scene.parts, starts_before)) - 1;
      for (int64_t i = 0; i < views.size(); ++i)
        estimator.add_face(corners, part, views[i], estimate);
    }
    for (int a = 0; a < 3; ++a) {
      const double got = gradient.at(3 * vertex + a).real();
      const double error =
          got == estimate.value[a] ? 0 : std::abs(got - estimate.value[a]) / estimate.slack;
      if (error <= worst || std::isnan(worst)) continue;
      worst = error;
      where = fmt::format("gradient[{}, {}] is {}, expected {}", vertex, a, got, estimate.value[a]);
    }
  }
  return check_bound(
      "gradient", Against::oracle, worst,
      {1, 1,
       fmt::format("at {} of {} vertices, in units of what rays moved by {:.1e} pixels "
                   "could change",
                   done, vertices, accuracy.shift)},
      where);
}

}  // namespace reprise::harness::xray_adapter
