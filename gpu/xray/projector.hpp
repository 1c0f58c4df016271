// X-ray projection of meshes on the GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "reference/xray/bvh.hpp"
#include "reference/xray/scan.hpp"

namespace reprise::gpu {

enum class XrayKernel {
  rasteriser,
  thread_per_face,  // The paper's rasteriser.
  all_hits,
  refracting,  // It needs closed parts and `lost`, and writes no gradient.
};

// Straight rays give the same bits of projections in every run. Gradients and refracted intensities
// are sums of FP64 atomics, in no set order.
class XrayProjector {
 public:
  // That kernel needs a flat detector, and parts that stay clear of the source: at least a seventh
  // of their own depth in front of it. The others take any scan.
  static bool suits_thread_per_face(const xray::Scan& scan, std::span<const xray::Part> parts);
  // Each is up to nine launches.
  static std::int64_t batches(const xray::Scan& scan, int parts);
  // Without the hierarchy. It needs no GPU.
  static std::int64_t device_bytes(const xray::Scan& scan, int parts, XrayKernel kernel);

  // Only the tracers use `bvh`. For the rasterisers, vertices may move between calls, so long as
  // they stay in their parts' boxes.
  XrayProjector(const xray::Scan& scan, std::span<const xray::Part> parts, XrayKernel kernel,
                const xray::Bvh& bvh = {});
  ~XrayProjector();

  // Queues all views. The arrays are in device memory, and the gradient is added to.
  void project(const xray::Inputs& inputs, const xray::Outputs& outputs, cudaStream_t stream);
  // Adds the gradient of the sum of weights * projections, and so of any loss whose derivatives
  // they are. `scratch` is as large as `weights`. Throws std::invalid_argument unless the rays are
  // straight and the scan is plain.
  void backproject(const xray::Inputs& inputs, const float* weights, xray::Vec* gradient,
                   float* scratch, cudaStream_t stream);

  // Queues other views, poses, attenuations and boxes for a rasteriser, and keeps its memory.
  // Returns false, and changes nothing, if they need a new projector.
  [[nodiscard]] bool update(const xray::Scan& scan, std::span<const xray::Part> parts,
                            cudaStream_t stream);

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace reprise::gpu
