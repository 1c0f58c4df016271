#include "gpu/support/kernel.cuh"
#include "gpu/support/launch.hpp"
#include "gpu/support/resources.hpp"
#include "tests/planted/toys/squares.hpp"

namespace reprise::harness::toys {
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

gpu::Stream make_independent_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return gpu::Stream(stream);
}

std::unique_ptr<Runner> set_up_squares_on_gpu(const std::string& name, const Bindings& bindings) {
  const auto input = values(bindings);
  std::int64_t* squares = toys::squares(bindings).data();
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

}  // namespace
}  // namespace reprise::harness::toys

void reprise_define_gpu(reprise::harness::Workload& workload) {
  using namespace reprise::harness;
  for (const Implementation& each : workload.implementations) {
    if (each.processor == Processor::cpu) continue;
    workload.bind(each.name, [name = each.name](const toys::Squares&, const Bindings& bindings) {
      return toys::set_up_squares_on_gpu(name, bindings);
    });
  }
}
