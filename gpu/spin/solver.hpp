// Spin dynamics, parallel in time, or under noise in the realisations. The inputs and outputs are
// on the device.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/jit/cache.hpp"
#include "gpu/support/resources.hpp"
#include "reference/spin/model.hpp"

namespace reprise::gpu {

// `paper` has a thread for each interval, and chains the states on the host. It has no noise.
enum class SpinDesign { tuned, paper };

std::string spin_source(const spin::Model& model, SpinDesign design);

class SpinSolver {
 public:
  SpinSolver(KernelCache& cache, spin::Model model, std::int64_t members,
             SpinDesign design = SpinDesign::tuned);

  static std::int64_t scratch_bytes(const spin::Model& model, std::int64_t members,
                                    SpinDesign design, bool keeps_states);

  // The tuned design only queues work. The paper's waits for the stream.
  void operator()(const spin::Inputs& inputs, const spin::Outputs& outputs, void* scratch,
                  cudaStream_t stream);

 private:
  void chain_on_host(const spin::Inputs& inputs, const spin::Outputs& outputs,
                     const void* propagators, cudaStream_t stream);

  spin::Model model_;
  std::int64_t members_;
  SpinDesign design_;
  std::shared_ptr<const Module> module_;
  DeviceBuffer<double> edges_;
  DeviceBuffer<std::int64_t> edge_ends_;
  std::vector<Kernel> kernels_;
  Pinned<spin::Complex> host_propagators_;
  Pinned<spin::Complex> host_states_;
};

}  // namespace reprise::gpu
