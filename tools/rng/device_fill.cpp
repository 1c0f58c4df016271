#include "tools/rng/device_fill.hpp"

#include "gpu/rng/fill.hpp"
#include "gpu/support/resources.hpp"

namespace reprise::harness::rng_adapter {

void fill_on_device(const rng::State& state, const DeviceValues& values) {
  const auto fill = [&](auto array) {
    const gpu::DeviceBuffer<char> scratch(
        gpu::RandomFill::scratch_bytes(state.generator, std::ssize(array)));
    gpu::RandomFill(state, std::ssize(array), scratch.data(), nullptr)(array.data());
    gpu::check(cudaStreamSynchronize(nullptr));
  };
  std::visit(fill, values);
}

}  // namespace reprise::harness::rng_adapter
