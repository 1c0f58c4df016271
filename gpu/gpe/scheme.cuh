// What the two designs of a step have in common. T is double or Complex<double>.
#pragma once

#include <complex>

#include "gpu/gpe/integrals.cuh"

namespace reprise::gpu::gpe_kernels {

template <class T>
struct Evolution {
  // Those of step number `step`, which counts from 1.
  gpe::Couplings couplings(int64_t step) const {
    const auto [ramp, held, last] = schedule.steps;
    const gpe::Couplings full = step > ramp + held ? schedule.last : schedule.held;
    const double share = step < ramp ? static_cast<double>(step) / static_cast<double>(ramp) : 1;
    return {share * full.contact * mesh.contact_scale, share * full.dipolar};
  }

  // e tau / (4 h^2), where e is 1 in imaginary time and i in real time.
  std::complex<double> stiffness(int axis) const {
    const double size = mesh.time_step / (4 * mesh.sides[axis].spacing * mesh.sides[axis].spacing);
    return is_complex_v<T> ? std::complex(0.0, size) : size;
  }

  gpe::Model model;
  gpe::Schedule schedule;
  T* psi;
  cudaStream_t stream;
  Mesh mesh{model};
  Integrator<T> integrator{mesh, psi, stream};
  DeviceBuffer<double> field{mesh.points()};  // The density, and then Phi.
};

class Scheme {
 public:
  virtual ~Scheme() = default;

  virtual void advance(int64_t done, int64_t count) = 0;
  // Turns the field from the density into Phi.
  virtual void convolve() = 0;
};

template <class T>
std::unique_ptr<Scheme> make_paper_scheme(const Evolution<T>& evolution);
template <class T>
std::unique_ptr<Scheme> make_tuned_scheme(const Evolution<T>& evolution);

// A coefficient, which is real in imaginary time.
template <class T>
T coefficient(std::complex<double> value) {
  if constexpr (is_complex_v<T>) {
    return {value.real(), value.imag()};
  } else {
    return value.real();
  }
}

// exp(-e angle). sincospi needs no slow path for large angles.
template <class T>
__device__ T propagator(double angle) {
  if constexpr (is_complex_v<T>) {
    T turn{};
    sincospi(angle * -std::numbers::inv_pi, &turn.im, &turn.re);
    return turn;
  } else {
    return exp(-angle);
  }
}

}  // namespace reprise::gpu::gpe_kernels
