// Builds the views, the motions and the samples of a Scan.
#pragma once

#include <map>

#include "reference/xray/scan.hpp"

namespace reprise::xray {

struct KeyPose {
  Vec shift;
  Vec rotation;  // Its axis times its angle in radians.
};

// A pose for each view, from keys by view. Both vectors change linearly between keys, so two keys
// can give several turns. Without keys, there are no poses.
std::vector<Pose> interpolate_poses(const std::map<double, KeyPose>& keys, std::int64_t views);

// Of a ball about the origin that holds the scene in every view.
double reach_of(const Scene& scene, const Scan& scan);

// ASTRA's `cone` and `parallel3d`: the source and the detector circle the z axis.
struct Circle {
  double sod = 0;  // From the source to the origin. It is 0 for a parallel beam.
  double odd = 0;  // From the origin to the detector.
  double pixel_width = 1;
  double pixel_height = 1;
};

// Angles are in radians.
std::vector<View> circle_views(std::span<const double> angles, const Circle& circle);

// An even count of points in a focal spot, which is `width` wide at half its height.
std::vector<Sample> spot_points(int count, double width, bool is_disc);

// A pixel's rays from one point of the spot.
struct RayGrid {
  int across = 1;
  int up = 1;
  double width = 1;     // The share of a column that they cover: a sample mask's aperture.
  double shift = 0;     // Of that mask, in pixels.
  double parallax = 0;  // The pixels by which a unit of length in the spot moves the mask's shadow.
};

std::vector<Sample> pixel_samples(std::span<const Sample> spot, const RayGrid& grid);

// Whether a part passes the source or the detector, where the rays of a cone beam end.
bool is_cut(const Scene& scene, const Scan& scan);

}  // namespace reprise::xray
