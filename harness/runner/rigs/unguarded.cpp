#include "gpu/support/launch.hpp"
#include "gpu/support/resources.hpp"
#include "harness/runner/rigs/rig.hpp"

namespace reprise::harness {

void run_unguarded(const Plan& plan, const Arrays& inputs) {
  std::vector<gpu::DeviceBuffer<char>> memory;
  const gpu::Stream stream = gpu::make_stream();
  Bindings bindings{.units = Units(), .stream = stream.get()};
  for (const auto& [name, array] : inputs) {
    bindings.inputs[name] = {array.spec(), memory.emplace_back(array.spec().bytes()).data()};
    gpu::check(cudaMemcpy(memory.back().data(), array.data(), array.bytes().size(),
                          cudaMemcpyHostToDevice));
  }
  for (const auto& [name, spec] : plan.outputs)
    bindings.outputs[name] = {spec, memory.emplace_back(spec.bytes()).data()};
  gpu::check(cudaDeviceSynchronize());
  const std::unique_ptr<Runner> runner = plan.set_up(bindings);
  runner->run();
  gpu::check_launch();
  gpu::check(cudaDeviceSynchronize());
}

}  // namespace reprise::harness
