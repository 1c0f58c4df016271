#include "reference/xray/scanner.hpp"

#include <numbers>

#include "reference/xray/shot.hpp"

namespace reprise::xray {
namespace {

using std::int64_t;

// Rodrigues' formula.
Pose pose_of(Vec shift, Vec rotation) {
  const double angle = length(rotation);
  const Vec axis = angle > 0 ? unit(rotation) : Vec{};
  const auto turn = [&](Vec v) {
    return std::cos(angle) * v + std::sin(angle) * cross(axis, v) +
           (1 - std::cos(angle)) * dot(axis, v) * axis;
  };
  return {turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, 1}), shift};
}

}  // namespace

std::vector<Pose> interpolate_poses(const std::map<double, KeyPose>& keys, int64_t views) {
  std::vector<Pose> poses;
  for (int64_t view = 0; !keys.empty() && view < views; ++view) {
    const auto time = static_cast<double>(view);
    auto after = keys.lower_bound(time);
    const auto before = after == keys.begin() ? after : std::prev(after);
    if (after == keys.end()) after = before;
    const double share =
        after == before ? 0 : (time - before->first) / (after->first - before->first);
    const auto blend = [&](Vec a, Vec b) { return (1 - share) * a + share * b; };
    poses.push_back(pose_of(blend(before->second.shift, after->second.shift),
                            blend(before->second.rotation, after->second.rotation)));
  }
  return poses;
}

double reach_of(const Scene& scene, const Scan& scan) {
  double radius = length(scan.volume.corner);
  double shift = 0;
  for (const Vec& vertex : scene.mesh.vertices) radius = std::max(radius, length(vertex));
  for (const auto& poses : scan.motions) {
    for (const Pose& pose : poses) shift = std::max(shift, length(pose.shift));
  }
  return radius + shift;
}

std::vector<View> circle_views(std::span<const double> angles, const Circle& circle) {
  std::vector<View> views;
  views.reserve(angles.size());
  for (const double angle : angles) {
    const Vec beam{-std::sin(angle), std::cos(angle), 0};
    views.push_back({circle.sod == 0 ? beam : -circle.sod * beam,
                     circle.odd * beam,
                     circle.pixel_width * Vec{beam[1], -beam[0], 0},
                     {0, 0, circle.pixel_height}});
  }
  return views;
}

// Vogel's spiral in opposite pairs, so that the spot's centre is exact.
std::vector<Sample> spot_points(int count, double width, bool is_disc) {
  std::vector<Sample> points;
  for (int pair = 0; pair < count / 2; ++pair) {
    const double share = (2.0 * pair + 1) / count;
    const double radius = width / 2 * std::sqrt(is_disc ? share : -std::log2(1 - share));
    const double angle = std::numbers::pi * std::numbers::phi * pair;
    for (const double side : {radius, -radius})
      points.push_back({.spot_across = side * std::cos(angle), .spot_up = side * std::sin(angle)});
  }
  return points;
}

std::vector<Sample> pixel_samples(std::span<const Sample> spot, const RayGrid& grid) {
  std::vector<Sample> samples;
  for (Sample sample : spot) {
    for (int i = 0; i < grid.up; ++i) {
      for (int j = 0; j < grid.across; ++j) {
        sample.col = grid.shift + grid.width * ((j + 0.5) / grid.across - 0.5) -
                     grid.parallax * sample.spot_across;
        sample.row = (i + 0.5) / grid.up - 0.5;
        samples.push_back(sample);
      }
    }
  }
  return samples;
}

bool is_cut(const Scene& scene, const Scan& scan) {
  const Mesh& mesh = scene.mesh;
  for (int64_t view = 0; !scan.is_parallel && view < std::ssize(scan.views); ++view) {
    const Shot shot(scan, view, {});
    for (int index = 0; const Part& part : scene.parts) {
      const Pose pose = scan.pose(view, index++);
      const auto is_beyond = [&](Vec point) {
        return std::abs(shot.image_of(pose.place(point)).depth - 0.5) > 0.5;
      };
      bool may_be = false;
      for (int corner = 0; corner < 8; ++corner)
        may_be = may_be || is_beyond(part.box.corner(corner));
      for (int64_t face = 0; may_be && face < part.faces; ++face) {
        if (std::ranges::any_of(mesh.corners(mesh.faces[part.first_face + face]), is_beyond))
          return true;
      }
    }
  }
  return false;
}

}  // namespace reprise::xray
