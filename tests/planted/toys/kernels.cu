#include "gpu/support/kernel.cuh"
#include "gpu/support/launch.hpp"
#include "gpu/support/resources.hpp"
#include "tests/planted/toys/kernels.hpp"

namespace reprise::harness {
namespace {

using gpu::check;
constexpr int threads = 128;

__global__ void square_kernel(const std::int64_t* values, std::int64_t count, std::int64_t* squares,
                              long long delay_cycles) {
  for (const long long start = clock64(); clock64() - start < delay_cycles;) {
  }
  const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < count) squares[i] = values[i] * values[i];
}

__global__ void walk_kernel(std::uint64_t* cells, std::int64_t count, std::int64_t first_step,
                            std::int64_t steps) {
  const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= count) return;
  for (std::int64_t step = first_step; step < first_step + steps; ++step) {
    cells[i] += (cells[i] << 2) + step;
  }
}

class GpuWalk : public Stepper {
 public:
  GpuWalk(std::int64_t steps, const Bindings& bindings)
      : Stepper(steps),
        bound_(bindings),
        spec_(bindings.inputs.at("start").spec),
        cells_(static_cast<std::uint64_t*>(bindings.scratch(spec_.bytes()))) {}

  void initialise() override {
    copy(cells_, bound_.inputs.at("start").data);
    step_ = 0;
  }
  void advance(std::int64_t steps) override {
    walk_kernel<<<gpu::ceil_div(spec_.count(), threads), threads, 0, bound_.stream>>>(
        cells_, spec_.count(), step_, steps);
    gpu::check_launch();
    step_ += steps;
  }
  void finish() override { copy(bound_.outputs.at("cells").data, cells_); }

  Arrays save() override {
    const Array cells(spec_);
    copy(cells.data(), cells_);
    check(cudaStreamSynchronize(bound_.stream));
    return {{"cells", cells}, {"step", Array::of<std::int64_t>({}, {step_})}};
  }
  void load(const Arrays& state) override {
    copy(cells_, state.at("cells").data());
    step_ = state.at("step").values<std::int64_t>()[0];
  }

 private:
  void copy(void* to, const void* from) const {
    check(cudaMemcpyAsync(to, from, spec_.bytes(), cudaMemcpyDefault, bound_.stream));
  }

  Bindings bound_;
  ArraySpec spec_;
  std::uint64_t* cells_;
  std::int64_t step_ = 0;
};

gpu::Stream make_independent_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return gpu::Stream(stream);
}

}  // namespace

std::unique_ptr<Runner> set_up_squares_on_gpu(const std::string& name, const Bindings& bindings) {
  const auto input = bindings.inputs.at("values").values<std::int64_t>();
  std::int64_t* squares = bindings.outputs.at("squares").values<std::int64_t>().data();
  const std::int64_t count = std::ssize(input) + (name == "gpu-overruns" ? 1 : 0);
  if (name == "gpu-illegal-address") squares = nullptr;
  const bool strays = name == "gpu-other-stream";

  return make_runner([=, stream = bindings.stream, other = make_independent_stream(),
                      calls = 0]() mutable {
    if (name == "gpu-answers-once" && ++calls > 1) return;
    if (name == "gpu-wants-more-shared")
      gpu::launch(square_kernel, {1, threads, 1 << 20}, stream, input.data(), count, squares, 0);
    square_kernel<<<gpu::ceil_div(count, threads), threads, 0, strays ? other.get() : stream>>>(
        input.data(), count, squares, strays ? 4000000 : 0);
    gpu::check_launch();
    if (name == "gpu-writes-input") check(cudaMemsetAsync(input.data(), 0, 1, stream));
    if (name.ends_with("synchronises")) check(cudaStreamSynchronize(stream));
  });
}

std::unique_ptr<Runner> set_up_walk_on_gpu(std::int64_t steps, const Bindings& bindings) {
  return std::make_unique<GpuWalk>(steps, bindings);
}

}  // namespace reprise::harness
