// The rays of one sample of one view. Columns and rows are real, and whole at a pixel's centre.
#pragma once

#include <optional>

#include "reference/xray/scan.hpp"

namespace reprise::xray {

struct ImagePoint {
  double col = 0;
  double row = 0;
  // Along the beam: the share of the way to the detector, or in a parallel beam a length.
  double depth = 0;
};

class Shot {
 public:
  Shot(const Scan& scan, std::int64_t view, const Sample& sample);

  Ray ray(double col, double row) const;
  // The inverse of `ray`, for a flat detector.
  ImagePoint image_of(Vec point) const;
  // The same for a part's own points, as an affine map to the column, the row and the depth. In a
  // cone, the first two are still to be divided by the depth.
  Pose image_map(const Pose& part) const;
  // For any detector, a right-handed map of a part's own points to their side of the plane of that
  // column's rays, the row and the depth. In a cone, the row is still to be divided by the depth.
  Pose column_map(double col, const Pose& part) const;
  // Where any ray's line meets the detector. The depth is its t there, or NaN.
  ImagePoint landing(const Ray& ray) const;
  // The step along that pixel's ray that a unit of depth makes.
  Vec beam(double col, double row) const;
  // What a unit of depth is as a length, along that pixel's ray.
  double depth_length(double col, double row) const;
  // Whether a face that the rays leave through runs anticlockwise in the image.
  bool is_right_handed() const { return is_right_handed_; }

 private:
  Vec on_detector(double col, double row) const;

  bool is_parallel_;
  double radius_;
  View view_;
  Sample sample_;
  double middle_col_;
  double middle_row_;
  Vec inward_;                      // The detector's normal, towards the source.
  std::array<Vec, 3> to_image_;     // The dual of across, up and the central ray.
  std::array<Vec, 3> to_detector_;  // The dual of across, up and inward.
  bool is_right_handed_;
};

}  // namespace reprise::xray
