#include "gpu/svd/paper.hpp"
#include "gpu/svd/svd.hpp"
#include "harness/workloads/svd/setup.hpp"

namespace reprise::harness::svd_adapter {
namespace {

// Without a design, the tuned one.
auto on_device(std::optional<gpu::SvdDesign> design) {
  return [=](const Setup& setup, const Bindings& bindings) {
    return with_scalar(setup.dtype, [&]<class T>(T) {
      const svd::Batch<T> batch = setup.batch_of<T>(bindings, bindings);
      const svd::Options options{.max_sweeps = setup.max_sweeps};
      cudaStream_t stream = bindings.stream;
      if (!design) {
        void* scratch = bindings.scratch(gpu::svd_scratch_bytes<T>(batch.shape));
        return make_runner([=] { gpu::batched_svd(batch, options, scratch, stream); });
      }
      void* scratch = bindings.scratch(gpu::paper_svd_scratch_bytes<T>(batch.shape, *design));
      return make_runner(
          [=, paper = *design] { gpu::paper_svd(batch, options, paper, scratch, stream); });
    });
  };
}

}  // namespace

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto by = [](Cusolver routine) {
    return [=](const Setup& setup, Plan& plan) { hand_to_cusolver(routine, setup, plan); };
  };
  workload.bind("tuned", on_device(std::nullopt));
  workload.bind("pairs", on_device(gpu::SvdDesign::pairs));
  workload.bind("blocked", on_device(gpu::SvdDesign::blocked), synchronising);
  workload.bind("fused", on_device(gpu::SvdDesign::fused), synchronising);
  workload.bind("gesvdj-batched", by(Cusolver::gesvdj_batched), synchronising);
  workload.bind("gesvdj", by(Cusolver::gesvdj), synchronising);
  workload.bind("gesvda", by(Cusolver::gesvda), synchronising);
  workload.bind("gesvdp", by(Cusolver::gesvdp), synchronising);
  workload.bind("syev-batched", by(Cusolver::syev_batched), synchronising);
}

}  // namespace reprise::harness::svd_adapter
