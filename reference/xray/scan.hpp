// An X-ray scan of a scene. Lengths are in any one unit, and attenuation is per that unit.
#pragma once

#include <span>

#include "reference/xray/mesh.hpp"

namespace reprise::xray {

// ASTRA's twelve numbers.
struct View {
  Vec source;  // In a parallel beam, the direction of travel.
  Vec centre;  // Of the detector.
  Vec across;  // To the next column.
  Vec up;      // To the next row.
};

// One of each pixel's rays.
struct Sample {
  double col = 0;  // From the pixel's centre, in pixels.
  double row = 0;
  double spot_across = 0;  // From the focal spot's centre, as lengths along the detector's axes.
  double spot_up = 0;
};

// Voxels in C order, as (z, y, x). Each is uniform.
struct Volume {
  constexpr std::int64_t voxels() const { return std::int64_t{sides[0]} * sides[1] * sides[2]; }

  std::array<int, 3> sides{};  // x, y and z. Zeros if there is no volume.
  double voxel = 1;
  Vec corner;
};

// One energy of the spectrum. A part counts by how much it exceeds the material around it.
struct Line {
  double weight = 1;  // Its share of the open beam's signal.
  std::array<double, max_parts> mu{};
  std::array<double, max_parts> delta{};  // The refractive index is 1 - delta.
  double volume_mu = 1;                   // Multiplies the voxels.
};

// What becomes of a refracted ray.
struct Scoring {
  bool is_bilinear = false;  // It is shared by four pixels, and not given to the nearest.
  // A mask leaves this share of each column open, about its centre. A ray meets it as a strip.
  double opening = 1;
  double ray_width = 1;
  int max_hits = 1000;
};

struct Scan {
  std::int64_t pixels() const { return std::int64_t{rows} * cols; }
  Pose pose(std::int64_t view, int part) const {
    return motions[part].empty() ? Pose() : motions[part][view];
  }
  // One ray a pixel, at one energy, through the meshes alone.
  bool is_plain() const {
    return samples.size() == 1 && spectrum.size() == 1 && volume.voxels() == 0;
  }
  // In an array of projections, which is shaped [row][view][col].
  std::int64_t index(std::int64_t view, int row, int col) const {
    return (row * std::ssize(views) + view) * cols + col;
  }

  bool is_parallel = false;
  int rows = 1;
  int cols = 1;
  // If not 0, the detector is bent towards the source, about an axis along `up`.
  double radius = 0;
  std::vector<View> views;
  std::vector<Sample> samples{{}};
  std::array<std::vector<Pose>, max_parts> motions;  // By part and view. Empty if it stays put.
  std::vector<Line> spectrum{{}};
  Volume volume;
  Scoring scoring;
};

// A scan's arrays. Those that it has no use for are null.
struct Inputs {
  const Vec* vertices = nullptr;
  const Face* faces = nullptr;
  const float* voxels = nullptr;
  const float* measured = nullptr;  // Null stands for zeros.
};

struct Outputs {
  float* projections = nullptr;  // -ln of the transmitted share.
  // 1 where a ray enters a part more or less often than it leaves. That part then adds nothing.
  // Without this array, such a pixel is NaN.
  std::uint8_t* leaks = nullptr;
  // Of half the sum of (projections - measured)^2, for each vertex in its part's own frame.
  Vec* gradient = nullptr;
  std::int64_t* lost = nullptr;  // For each view, the refracted rays that passed `max_hits`.
};

// A chord's slope has no bound at grazing incidence, so a lesser cosine counts as this.
inline constexpr double least_cosine = 1e-3;
// A rasteriser rounds vertices to this share of a pixel, or finer.
inline constexpr int least_snap_bits = 14;
// A refracted ray that meets an edge exactly has two ways to go, and rounding would choose. So
// every one starts this far from its place, in pixels.
inline constexpr Sample tie_breaker{.col = 6.18e-7, .row = 3.66e-7};
// Crossings within this share of the largest part's diameter are one surface.
inline constexpr double touching_share = 1e-9;
// In place of no intensity at all.
inline constexpr double least_intensity = 1e-300;

}  // namespace reprise::xray
