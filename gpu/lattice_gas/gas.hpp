// The immiscible lattice gas on the GPU. Both kernels give the bits of reference::LatticeGas.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "gpu/lattice_gas/limits.hpp"
#include "reference/lattice_gas/model.hpp"

namespace reprise::gpu {

enum class GasKernel { tiles, plain };

inline std::int64_t lattice_gas_scratch_bytes(const lattice_gas::Options& options) {
  return 2 * options.sites();
}

class LatticeGas {
 public:
  // `solid` is in device memory that outlasts this.
  LatticeGas(const lattice_gas::Model& model, lattice_gas::Marks solid, GasKernel kernel);
  ~LatticeGas();

  // Queues steps `first` to `first + count - 1`, and adds the particles that the force turned to
  // *pushes. `state`, `scratch` and `solid` are aligned to four bytes.
  void advance(lattice_gas::Planes state, std::int64_t* pushes, std::int64_t first,
               std::int64_t count, void* scratch, cudaStream_t stream) const;

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace reprise::gpu
