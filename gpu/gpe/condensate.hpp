// The split-step Crank-Nicolson scheme on the GPU, in FP64. All pointers are to device memory, and
// every call but the constructor only queues work.
#pragma once

#include <cuda_runtime_api.h>

#include <complex>
#include <memory>

#include "reference/gpe/measure.hpp"

namespace reprise::gpu {

enum class CondensateKernel { paper, tuned };

// An estimate of what a Condensate allocates. It needs no GPU.
std::int64_t condensate_bytes(const gpe::Model& model, bool is_real_time, CondensateKernel kernel);

// T is double for imaginary time, and std::complex<double> for real time.
template <class T>
class Condensate {
 public:
  Condensate(const gpe::Model& model, const gpe::Schedule& schedule, CondensateKernel kernel,
             T* psi, cudaStream_t stream);
  ~Condensate();

  // Steps `done + 1` to `done + count`. In imaginary time each starts by normalising psi, so the
  // last leaves it decayed. psi is the whole state: how steps are split into calls changes no bit.
  void advance(std::int64_t done, std::int64_t count);
  // Writes the norm that it divided by.
  void normalise(double* norm);

  void write_squares(gpe::Squares* squares);
  void write_integrals(gpe::Integrals* integrals);
  void write_density(double* density);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace reprise::gpu
