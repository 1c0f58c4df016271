// From the paths of a pixel's rays to its value:
//
//   p = -ln mean over rays of sum over energies of weight exp(-sum over parts of mu chord)
#pragma once

#include "reference/xray/scan.hpp"

namespace reprise::xray {

struct Path {
  std::array<double, max_parts> chords{};
  double voxels = 0;
};

// The least p that chords between `shortest` and `longest` can give. Swapped, they give the most.
double mix(const Scan& scan, std::span<const Path> shortest, std::span<const Path> longest);

inline double mix(const Scan& scan, std::span<const Path> paths) {
  return mix(scan, paths, paths);
}

// The derivatives of p by the chords of one of its rays.
std::array<double, max_parts> slopes_of(const Scan& scan, const Path& path, double p);

}  // namespace reprise::xray
