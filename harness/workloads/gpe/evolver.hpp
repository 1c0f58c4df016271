// The course of a run, which is the same on both processors.
#pragma once

#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {

// Works on the output `psi`, as gpu::Condensate does. Pointers are to its own processor's memory.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual void advance(std::int64_t done, std::int64_t count) = 0;
  virtual void normalise(double* norm) = 0;
  virtual void write_squares(gpe::Squares* squares) = 0;
  virtual void write_integrals(gpe::Integrals* integrals) = 0;
  virtual void write_density(double* density) = 0;
};

std::unique_ptr<Engine> serial_engine(const Setup& setup, const Bindings& bindings);

// Defined only in a build with CUDA.
void plan_for_gpu(const Setup& setup, const Implementation& implementation, Plan& plan);

// Takes a condensate through its stages, and records them.
std::unique_ptr<Runner> make_evolver(const Setup& setup, const Bindings& bindings,
                                     std::unique_ptr<Engine> engine);

}  // namespace reprise::harness::gpe_adapter
