// Ensembles of a stochastic equation, in a kernel that is compiled for its formulas.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "gpu/jit/cache.hpp"
#include "reference/sde/model.hpp"

namespace reprise::gpu {

// `paper` has blocks of 64, 100 steps in a launch, and a cosine for the drive in every step.
enum class PathDesign { tuned, paper };

std::string path_source(const sde::System& system, PathDesign design);

class PathSolver {
 public:
  PathSolver(KernelCache& cache, sde::System system, sde::Ensemble ensemble,
             PathDesign design = PathDesign::tuned);

  static std::int64_t scratch_bytes(const sde::System& system, const sde::Ensemble& ensemble);

  // The arrays are on the device. With `progress`, it waits for the stream now and then, and
  // reports the share that is done.
  void operator()(const sde::Inputs& inputs, const sde::Outputs& outputs, void* scratch,
                  cudaStream_t stream, const std::function<void(double)>& progress = nullptr) const;

 private:
  sde::System system_;
  sde::Ensemble ensemble_;
  PathDesign design_;
  std::shared_ptr<const Module> module_;
  Kernel advance_;
};

}  // namespace reprise::gpu
