#include "reference/xray/projector.hpp"

#include <stdexcept>

#include "reference/xray/refraction.hpp"
#include "reference/xray/straight.hpp"

namespace reprise::reference {

using namespace xray;

bool XrayProjector::can_rasterise(const Scan& scan, std::span<const Part> parts) {
  return xray::can_rasterise(scan, parts);
}

XrayProjector::XrayProjector(const Scan& scan, std::span<const Part> parts, XrayKernel kernel,
                             const Bvh& bvh)
    : scan_(scan),
      parts_(parts),
      kernel_(kernel),
      bvh_(kernel == XrayKernel::rasteriser ? nullptr : &bvh) {
  if (bvh_ == nullptr && !can_rasterise(scan, parts))
    throw std::invalid_argument("this scan cannot be rasterised");
  if (bvh_ != nullptr && bvh.nodes.empty()) throw std::invalid_argument("a tracer needs a Bvh");
}

void XrayProjector::project(const Inputs& inputs, const Outputs& outputs) const {
  const auto project_view = by_view(inputs, outputs);
  for (std::int64_t view = 0; view < std::ssize(scan_.views); ++view) project_view(view);
}

std::function<void(std::int64_t)> XrayProjector::by_view(const Inputs& inputs,
                                                         const Outputs& outputs) const {
  const auto calling = [&](const auto& projector) {
    return [projector, outputs](std::int64_t view) { projector->project(view, outputs); };
  };
  if (kernel_ == XrayKernel::refracting)
    return calling(
        std::make_shared<Refractor>(scan_, parts_, Tracer(*bvh_, inputs.vertices), inputs.voxels));
  auto caster = bvh_ == nullptr ? make_rasterising_caster(scan_, parts_, inputs)
                                : make_tracing_caster(scan_, Tracer(*bvh_, inputs.vertices));
  return calling(std::make_shared<Projector>(scan_, static_cast<int>(parts_.size()), inputs,
                                             std::move(caster)));
}

}  // namespace reprise::reference
