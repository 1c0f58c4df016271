#include "gpu/svd/paper.hpp"
#include "gpu/svd/svd.hpp"
#include "harness/workloads/svd/binding.hpp"

namespace reprise::harness::svd_adapter {

std::unique_ptr<Runner> set_up_on_gpu(Variant variant, const svd::Options& options,
                                      const Bindings& bindings) {
  return with_scalar(bindings.inputs.at("a").spec.dtype, [&]<class T>(T) {
    const auto batch = batch_of<T>(bindings.inputs, bindings.outputs);
    cudaStream_t stream = bindings.stream;
    if (variant == Variant::tuned) {
      void* scratch = bindings.scratch(gpu::svd_scratch_bytes<T>(batch.shape));
      return make_runner([=] { gpu::batched_svd(batch, options, scratch, stream); });
    }
    const auto design = variant == Variant::pairs     ? gpu::SvdDesign::pairs
                        : variant == Variant::blocked ? gpu::SvdDesign::blocked
                                                      : gpu::SvdDesign::fused;
    void* scratch = bindings.scratch(gpu::paper_svd_scratch_bytes<T>(batch.shape, design));
    return make_runner([=] { gpu::paper_svd(batch, options, design, scratch, stream); });
  });
}

}  // namespace reprise::harness::svd_adapter
