// Two ways to turn a density into Phi, in place, with cuFFT.
#pragma once

#include "gpu/gpe/fft.hpp"
#include "gpu/gpe/mesh.cuh"
#include "gpu/support/complex.cuh"

namespace reprise::gpu::gpe_kernels {

// The paper's: a real transform into half the spectrum, a product, and a real transform back.
class RealConvolution {
 public:
  RealConvolution(const gpe::Model& model, cudaStream_t stream);
  void apply(double* field, cudaStream_t stream) const;

 private:
  Site sides_;
  DeviceBuffer<double> interaction_;
  DeviceBuffer<Complex<double>> spectrum_;
  Fft forward_;
  Fft backward_;
};

// Takes each two neighbours in a row as one complex number. The transforms are then complex and in
// place, on rows that stay aligned, and the product does the untangling that a real one needs.
class PackedConvolution {
 public:
  PackedConvolution(const gpe::Model& model, cudaStream_t stream);
  void apply(double* field, cudaStream_t stream) const;

 private:
  Site packed_sides_;
  DeviceBuffer<double> interaction_;  // It is even along each axis, so an octant is enough.
  Fft fft_;
};

}  // namespace reprise::gpu::gpe_kernels
