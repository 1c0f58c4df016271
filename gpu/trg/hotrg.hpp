// Higher-order tensor renormalization on the GPU, for float and double. The eigenproblem is solved
// in FP64 for both.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

#include "reference/trg/network.hpp"

namespace reprise::gpu {

enum class HotrgDesign {
  tuned,       // A few slices of a contraction at a time, and only the leading eigenvectors.
  whole_eigh,  // Two arrays of D^5 entries, and cuSOLVER's full eigendecomposition.
  whole_svd,   // The paper's: the same with a full SVD.
};

struct HotrgPlan {
  trg::Schedule schedule;
  int impurities = 0;  // The most that a network will have.
  HotrgDesign design = HotrgDesign::tuned;
  // Above 1, only the blocks where this divides l + u - r - d are computed. The network must then
  // be given by weights that vanish elsewhere, and have no impurities.
  int sectors = 1;
};

// A close estimate of the scratch memory and what the libraries allocate. It needs no device.
template <class T>
double hotrg_memory_bytes(const HotrgPlan& plan);

template <class T>
class Hotrg {
 public:
  // On the current device.
  static std::int64_t scratch_bytes(const HotrgPlan& plan);

  // `scratch` is 256-byte aligned and needs no preparation.
  Hotrg(const HotrgPlan& plan, void* scratch, cudaStream_t stream);
  ~Hotrg();

  // The network and `last` lie on the device, and `last` is working memory too. It waits for the
  // stream in every move. The same input gives the same bits. Throws std::runtime_error if the
  // network has no free energy or an eigenproblem does not converge.
  trg::Outcome run(const trg::Network<T>& network, const trg::LastMove<T>& last,
                   const trg::Progress& progress = nullptr);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace reprise::gpu
