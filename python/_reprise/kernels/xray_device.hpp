// A projector on the GPU that keeps its memory from call to call.
#pragma once

#include "gpu/support/resources.hpp"
#include "gpu/xray/projector.hpp"
#include "harness/core/device/device.hpp"
#include "python/_reprise/kernels/xray_meshes.hpp"

namespace reprise::python {

class KeptProjector {
 public:
  // Calls work(projector, faces on the device) with the projector set for this scan.
  template <class Work>
  void use(MovingMeshes& meshes, const xray::Scan& scan, cudaStream_t stream, const Work& work) {
    const int device = harness::current_device();
    const bool may_serve = projector_ && device == device_ && meshes.revision() == revision_;
    // The last call may be on another stream, and still use the memory.
    if (may_serve) gpu::check(cudaStreamWaitEvent(stream, done_.get()));
    if (!may_serve || !projector_->update(scan, meshes.scene().parts, stream)) {
      renew(meshes, scan);
      device_ = device;
    }
    work(*projector_, faces_.data());
    gpu::check(cudaEventRecord(done_.get(), stream));
  }

 private:
  void renew(MovingMeshes& meshes, const xray::Scan& scan) {
    if (done_) gpu::check(cudaEventSynchronize(done_.get()));
    projector_.reset();
    const xray::Scene& scene = meshes.scene();
    done_ = gpu::make_event();
    // Before the projector, whose making waits for the device and so for this copy.
    faces_ = gpu::DeviceBuffer<xray::Face>(scene.mesh.faces);
    projector_ =
        std::make_unique<gpu::XrayProjector>(scan, scene.parts, gpu::XrayKernel::rasteriser);
    revision_ = meshes.revision();
  }

  std::unique_ptr<gpu::XrayProjector> projector_;
  gpu::DeviceBuffer<xray::Face> faces_;
  gpu::Event done_;
  int device_ = -1;
  std::int64_t revision_ = -1;
};

}  // namespace reprise::python
