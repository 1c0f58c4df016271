#include "gpu/lattice_gas/gas.hpp"
#include "harness/workloads/lattice_gas/setup.hpp"

namespace reprise::harness::lattice_gas_adapter {

extern "C" void reprise_define_gpu(Workload& workload) {
  const auto with = [](gpu::GasKernel kernel) {
    return [=](const Setup& setup, const Bindings& bindings) {
      const auto gas =
          std::make_shared<gpu::LatticeGas>(setup.model, setup.solid_in(bindings), kernel);
      void* scratch = bindings.scratch(gpu::lattice_gas_scratch_bytes(setup.model));
      return make_gas(setup, bindings, [=, stream = bindings.stream](auto... arguments) {
        gas->advance(arguments..., scratch, stream);
      });
    };
  };
  workload.bind("tuned", with(gpu::GasKernel::tiles), synchronising);
  workload.bind("plain", with(gpu::GasKernel::plain), synchronising);
}

}  // namespace reprise::harness::lattice_gas_adapter
