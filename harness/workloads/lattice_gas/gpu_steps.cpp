#include "gpu/lattice_gas/gas.hpp"
#include "harness/workloads/lattice_gas/setup.hpp"

namespace reprise::harness::lattice_gas_adapter {

Steps gpu_steps(const lattice_gas::Model& model, const std::uint8_t* solid,
                const std::string& implementation, const Bindings& bindings) {
  const auto gas = std::make_shared<gpu::LatticeGas>(
      model, solid, implementation == "plain" ? gpu::GasKernel::plain : gpu::GasKernel::tiles);
  auto* spare = static_cast<std::uint8_t*>(bindings.scratch(2 * model.sites()));
  return [gas, spare, stream = bindings.stream](std::uint8_t* state, std::int64_t first,
                                                std::int64_t count, std::int64_t* pushes) {
    gas->advance(state, spare, first, count, pushes, stream);
  };
}

}  // namespace reprise::harness::lattice_gas_adapter
