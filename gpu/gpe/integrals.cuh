// Integrals of a state by Simpson's rule, in a fixed order. T is double or Complex<double>.
#pragma once

#include "gpu/gpe/mesh.cuh"
#include "gpu/support/complex.cuh"
#include "gpu/support/resources.hpp"
#include "reference/gpe/measure.hpp"

namespace reprise::gpu::gpe_kernels {

template <class T>
class Integrator {
 public:
  Integrator(const Mesh& mesh, T* psi, cudaStream_t stream);

  // `norm` may be null.
  void normalise(double* norm) const;
  void write_squares(gpe::Squares* squares) const;
  void write_integrals(const double* phi, gpe::Integrals* integrals) const;
  void write_density(double* density) const;

 private:
  template <class Integrand, class Result>
  void integrate(Integrand integrand, Result* result) const;

  Mesh mesh_;
  T* psi_;
  cudaStream_t stream_;
  DeviceBuffer<double> atoms_;
  DeviceBuffer<char> partial_sums_;
};

}  // namespace reprise::gpu::gpe_kernels
