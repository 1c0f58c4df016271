// Which part lies inside which, in the first view.
#pragma once

#include "reference/xray/bvh.hpp"
#include "reference/xray/scan.hpp"

namespace reprise::xray {

struct Nesting {
  // Turns each part's own mu and delta into its excess over the part around it, as a Scan has them.
  Line excess_of(const Line& own) const;

  std::vector<int> parents;  // For each part, the one around it, or -1.
  std::vector<std::pair<int, int>>
      overlaps;  // The larger and the smaller of two that overlap in part.
};

// `volumes` are those of the parts. The scan needs only its motions.
Nesting find_nesting(const Scene& scene, std::span<const double> volumes, const Scan& scan,
                     const Bvh& bvh);

}  // namespace reprise::xray
