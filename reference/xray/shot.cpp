#include "reference/xray/shot.hpp"

namespace reprise::xray {
namespace {

std::array<Vec, 3> dual_of(Vec a, Vec b, Vec c) {
  const double scale = 1 / dot(a, cross(b, c));
  return {scale * cross(b, c), scale * cross(c, a), scale * cross(a, b)};
}

Vec times(const std::array<Vec, 3>& rows, Vec v) {
  return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)};
}

}  // namespace

Shot::Shot(const Scan& scan, std::int64_t view, const Sample& sample)
    : is_parallel_(scan.is_parallel),
      radius_(scan.radius),
      view_(scan.views[view]),
      sample_(sample),
      middle_col_((scan.cols - 1) / 2.0),
      middle_row_((scan.rows - 1) / 2.0) {
  auto& [source, centre, across, up] = view_;
  source = is_parallel_ ? unit(source)
                        : source + sample.spot_across * unit(across) + sample.spot_up * unit(up);
  const Vec beam = is_parallel_ ? source : centre - source;
  is_right_handed_ = dot(beam, cross(across, up)) > 0;
  inward_ = (is_right_handed_ ? -1 : 1) * unit(cross(across, up));
  to_image_ = dual_of(across, up, beam);
  to_detector_ = dual_of(across, up, inward_);
}

Vec Shot::on_detector(double col, double row) const {
  const double columns = col + sample_.col - middle_col_;
  const Vec on_axis = view_.centre + (row + sample_.row - middle_row_) * view_.up;
  if (radius_ == 0) return on_axis + columns * view_.across;
  const double angle = columns * length(view_.across) / radius_;
  return on_axis +
         radius_ * (std::sin(angle) * unit(view_.across) + (1 - std::cos(angle)) * inward_);
}

Ray Shot::ray(double col, double row) const {
  const Vec pixel = on_detector(col, row);
  if (is_parallel_) return {pixel, view_.source};
  const double distance = length(pixel - view_.source);
  return {view_.source, 1 / distance * (pixel - view_.source), 0, distance};
}

Vec Shot::beam(double col, double row) const {
  return is_parallel_ ? view_.source : on_detector(col, row) - view_.source;
}

double Shot::depth_length(double col, double row) const {
  return is_parallel_ ? 1 : length(on_detector(col, row) - view_.source);
}

ImagePoint Shot::image_of(Vec point) const {
  const Vec seen = times(to_image_, point - (is_parallel_ ? view_.centre : view_.source));
  const double zoom = is_parallel_ ? 1 : 1 / seen[2];
  return {zoom * seen[0] + middle_col_ - sample_.col, zoom * seen[1] + middle_row_ - sample_.row,
          seen[2]};
}

Pose Shot::image_map(const Pose& part) const {
  const Vec middle{middle_col_ - sample_.col, middle_row_ - sample_.row, 0};
  const auto mapped = [&](Vec step) {
    const Vec seen = times(to_image_, step);
    return is_parallel_ ? seen : seen + seen[2] * middle;
  };
  return {mapped(part.x), mapped(part.y), mapped(part.z),
          is_parallel_ ? mapped(part.shift - view_.centre) + middle
                       : mapped(part.shift - view_.source)};
}

Pose Shot::column_map(double col, const Pose& part) const {
  const Vec ahead = beam(col, 0);
  const auto rows = dual_of(cross(view_.up, ahead), view_.up, ahead);
  const Vec origin = is_parallel_ ? on_detector(col, 0) : view_.source;
  return {times(rows, part.x), times(rows, part.y), times(rows, part.z),
          times(rows, part.shift - origin)};
}

ImagePoint Shot::landing(const Ray& ray) const {
  const Vec from = times(to_detector_, ray.origin - view_.centre);
  const Vec step = times(to_detector_, ray.direction);
  if (radius_ == 0) {
    const double t = -from[2] / step[2];
    return {from[0] + t * step[0] + middle_col_, from[1] + t * step[1] + middle_row_, t};
  }
  // Seen along the cylinder's axis, the detector is the far side of a circle.
  const double pitch = length(view_.across);
  const Vec start{pitch * from[0], radius_ - from[2], 0};
  const Vec slope{pitch * step[0], -step[2], 0};
  const double nearest = -dot(start, slope) / dot(slope, slope);
  const Vec miss = start + nearest * slope;
  const double t = nearest + std::sqrt((radius_ * radius_ - dot(miss, miss)) / dot(slope, slope));
  const Vec end = start + t * slope;
  return {std::atan2(end[0], end[1]) * radius_ / pitch + middle_col_,
          from[1] + t * step[1] + middle_row_, t};
}

}  // namespace reprise::xray
