// Phi, the density convolved with (1 - 3 cos^2 theta) / r^3, on the periodic grid.
#pragma once

#include <complex>
#include <memory>

#include "reference/gpe/model.hpp"

struct fftw_plan_s;

namespace reprise::gpe {

// The Fourier transform of the interaction. `k` follows model.axes, with 0 for a frozen axis.
double dipole_kernel(const Model& model, const std::array<double, 3>& k);

}  // namespace reprise::gpe

namespace reprise::reference {

// FFTW's planner is not thread-safe, so construct and destroy these on one thread at a time.
class DipoleField {
 public:
  explicit DipoleField(const gpe::Model& model);

  // Valid until the next call.
  template <class T>
  std::span<const double> of(const T* psi) {
    for (std::int64_t i = 0; i < points_; ++i) field_[i] = std::norm(psi[i]);
    convolve();
    return {field_.get(), static_cast<std::size_t>(points_)};
  }

 private:
  struct Release {
    void operator()(void* memory) const;
    void operator()(fftw_plan_s* plan) const;
  };

  void convolve();

  std::int64_t points_;
  std::vector<double> kernel_;  // On half the spectrum, with the transforms' 1 / points.
  std::unique_ptr<double[], Release> field_;
  std::unique_ptr<std::complex<double>[], Release> spectrum_;
  std::unique_ptr<fftw_plan_s, Release> forward_;
  std::unique_ptr<fftw_plan_s, Release> backward_;
};

}  // namespace reprise::reference
