// The course of a walk, which is the same on both processors.
#pragma once

#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {

// Works on the walkers in the outputs `positions` and `carried`.
class Engine {
 public:
  virtual ~Engine() = default;

  // Between two arrays with a row of so many bytes for each walker.
  virtual void copy_rows(void* to, const void* from, std::int64_t bytes) = 0;
  // The phases themselves, or with k that depends on temperature, by a census.
  virtual void label() = 0;
  virtual void walk(std::int64_t first, std::int64_t count) = 0;
  virtual void measure(float* temperatures, std::uint32_t* counts) = 0;
};

std::unique_ptr<Engine> serial_engine(const Setup& setup, const Bindings& bindings);

// These are defined only in a build with CUDA.
std::unique_ptr<Engine> gpu_engine(const Setup& setup, const std::string& name,
                                   const Bindings& bindings);
void add_gpu_needs(const Setup& setup, const std::string& name, Plan& plan);

// One of its steps is `refresh` attempts by each walker.
std::unique_ptr<Runner> make_walk(const Setup& setup, const Bindings& bindings,
                                  std::unique_ptr<Engine> engine);

}  // namespace reprise::harness::heat_adapter
