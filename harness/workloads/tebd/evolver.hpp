// The steps of an evolution, on whichever processor. The state lives in the outputs.
#pragma once

#include <functional>
#include <memory>

#include "harness/workloads/tebd/setup.hpp"

namespace reprise::harness::tebd_adapter {

struct Engine {
  // Between any two of the bound arrays and the host's memory.
  std::function<void(void* to, const void* from, std::int64_t bytes)> copy;
  std::function<void()> wait;
  std::function<void(const tebd::Layer&)> update;
  // For a chain only.
  std::function<void(tebd::Reading* readings, tebd::Spin* spins)> measure;
};

Engine serial_engine(const Setup& setup, const Bindings& bindings);
// Defined only in a build with CUDA.
Engine gpu_engine(const Setup& setup, bool papers_svd, const Bindings& bindings);

std::unique_ptr<Runner> make_evolver(const Setup& setup, const Bindings& bindings, Engine engine);

}  // namespace reprise::harness::tebd_adapter
