// X-ray projection of meshes on the CPU: the counterpart of gpu/xray/projector.hpp. It uses the
// threads of reference/support/threads.hpp.
#pragma once

#include <functional>

#include "reference/xray/bvh.hpp"
#include "reference/xray/scan.hpp"

namespace reprise::reference {

enum class XrayKernel {
  rasteriser,
  all_hits,
  refracting,  // It needs closed parts and `lost`, and writes no gradient.
  simd,        // The rasteriser, with a pixel in each lane of a vector.
};

class XrayProjector {
 public:
  // It refers to its arguments, which must outlive it. Only the tracers use `bvh`, and they
  // throw std::invalid_argument without one.
  XrayProjector(const xray::Scan& scan, std::span<const xray::Part> parts, XrayKernel kernel,
                const xray::Bvh& bvh = {});

  // If there is one, it is told the share that is done.
  using Progress = std::function<void(double)>;

  // All views. The gradient is added to.
  void project(const xray::Inputs& inputs, const xray::Outputs& outputs,
               const Progress& progress = {}) const;
  // Adds the gradient of the sum of weights * projections, and so of any loss whose derivatives
  // they are. Throws std::invalid_argument unless the rays are straight and the scan is plain.
  void backproject(const xray::Inputs& inputs, const float* weights, xray::Vec* gradient,
                   const Progress& progress = {}) const;
  // A call that projects some views, and keeps its memory for the next.
  std::function<void(std::span<const std::int64_t> views, const Progress& progress)> by_views(
      const xray::Inputs& inputs, const xray::Outputs& outputs) const;

 private:
  const xray::Scan& scan_;
  std::span<const xray::Part> parts_;
  XrayKernel kernel_;
  const xray::Bvh* bvh_;  // Null for the rasterisers.
};

}  // namespace reprise::reference
