// The immiscible lattice gas on the GPU. Both kernels give the bits of reference::LatticeGas.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "gpu/lattice_gas/limits.hpp"
#include "reference/lattice_gas/model.hpp"

namespace reprise::gpu {

enum class GasKernel { tiles, plain };

class LatticeGas {
 public:
  // `solid` is null, or a 0 or 1 for each site in device memory that outlasts this.
  LatticeGas(const lattice_gas::Model& model, const std::uint8_t* solid, GasKernel kernel);
  ~LatticeGas();

  // Queues steps `first` to `first + count - 1`, and adds the particles that the force turned to
  // *pushes. `spare` is as large as `state`. These and `solid` are aligned to four bytes.
  void advance(std::uint8_t* state, std::uint8_t* spare, std::int64_t first, std::int64_t count,
               std::int64_t* pushes, cudaStream_t stream) const;

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace reprise::gpu
