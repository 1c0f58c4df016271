// X-ray projection of meshes on one core: the counterpart of gpu/xray/projector.hpp.
#pragma once

#include <functional>

#include "reference/xray/bvh.hpp"
#include "reference/xray/scan.hpp"

namespace reprise::reference {

enum class XrayKernel {
  rasteriser,
  all_hits,
  refracting,  // It needs closed parts and `lost`, and writes no gradient.
};

class XrayProjector {
 public:
  // The rasteriser needs a flat detector, and parts that lie well in front of the source.
  static bool can_rasterise(const xray::Scan& scan, std::span<const xray::Part> parts);

  // It refers to its arguments, which must outlive it. Only the tracers use `bvh`. Throws
  // std::invalid_argument if the kernel cannot do the scan.
  XrayProjector(const xray::Scan& scan, std::span<const xray::Part> parts, XrayKernel kernel,
                const xray::Bvh& bvh = {});

  // All views. The gradient is added to.
  void project(const xray::Inputs& inputs, const xray::Outputs& outputs) const;
  // A call that does the same for one view, and keeps its memory for the next.
  std::function<void(std::int64_t view)> by_view(const xray::Inputs& inputs,
                                                 const xray::Outputs& outputs) const;

 private:
  const xray::Scan& scan_;
  std::span<const xray::Part> parts_;
  XrayKernel kernel_;
  const xray::Bvh* bvh_;  // Null for the rasteriser.
};

}  // namespace reprise::reference
