#include "gpu/heat/walk.hpp"
#include "harness/workloads/heat/runner.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using std::int64_t;

gpu::HeatKernel kernel_named(const std::string& name) {
  return static_cast<gpu::HeatKernel>(
      index_of_name("implementation", name, {"naive", "memory", "branching", "tuned"}));
}

class GpuEngine : public Engine {
 public:
  GpuEngine(const Setup& setup, const std::string& name, const Bindings& bindings)
      : setup_(setup),
        stream_(bindings.stream),
        phases_(bindings.inputs.at("phases").values<std::uint8_t>().data()),
        walkers_{static_cast<heat::Position*>(bindings.outputs.at("positions").data), nullptr,
                 setup.walkers},
        walk_(setup.rules(), kernel_named(name)) {
    if (!setup.is_transient) return;
    walkers_.carried = bindings.outputs.at("carried").values<int64_t>().data();
    census_.emplace(setup.box(), setup.cells());
    if (setup.is_coupled())
      labels_ = static_cast<std::uint8_t*>(bindings.scratch(setup.box().voxels()));
  }

  void copy_rows(void* to, const void* from, int64_t bytes) override {
    gpu::check(
        cudaMemcpyAsync(to, from, bytes * walkers_.count, cudaMemcpyDeviceToDevice, stream_));
  }

  void label() override {
    if (labels_ == nullptr) return walk_.set_labels(phases_, stream_);
    census_->take(walkers_, stream_);
    census_->label(setup_.levels, phases_, labels_, stream_);
    walk_.set_labels(labels_, stream_);
  }

  void walk(int64_t first, int64_t count) override {
    walk_.advance(walkers_, first, count, stream_);
  }

  void measure(float* temperatures, std::uint32_t* counts) override {
    census_->take(walkers_, stream_);
    census_->write(setup_.scale, temperatures, counts, stream_);
  }

 private:
  const Setup& setup_;
  cudaStream_t stream_;
  const std::uint8_t* phases_;
  std::uint8_t* labels_ = nullptr;
  gpu::Walkers walkers_;
  gpu::HeatWalk walk_;
  std::optional<gpu::HeatCensus> census_;
};

}  // namespace

std::unique_ptr<Engine> gpu_engine(const Setup& setup, const std::string& name,
                                   const Bindings& bindings) {
  return std::make_unique<GpuEngine>(setup, name, bindings);
}

void add_gpu_needs(const Setup& setup, const std::string& name, Plan& plan) {
  const gpu::HeatKernel kernel = kernel_named(name);
  if (kernel == gpu::HeatKernel::tuned && !gpu::HeatWalk::fits_tuned(setup.box()))
    plan.unsupported = "the volume's layers are too large for a 32-bit index; use `branching`";
  plan.working_bytes += static_cast<double>(gpu::HeatWalk::device_bytes(
      setup.box(), static_cast<int>(setup.conduction.materials.size()), kernel));
}

}  // namespace reprise::harness::heat_adapter
