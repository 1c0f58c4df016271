// Phi, the density convolved with (1 - 3 cos^2 theta) / r^3, on the periodic grid.
#pragma once

#include "reference/gpe/fourier.hpp"
#include "reference/gpe/measure.hpp"

namespace reprise::gpe {

// The Fourier transform of the interaction. `k` follows model.axes, with 0 for a frozen axis.
double dipole_kernel(const Model& model, const std::array<double, 3>& k);

}  // namespace reprise::gpe

namespace reprise::reference {

class DipoleField {
 public:
  explicit DipoleField(const gpe::Model& model, gpe::FourierMaker fourier = gpe::eigen_fourier);

  // Valid until the next call.
  std::span<const double> of(gpe::State psi);

 private:
  using Waves = gpe::Aligned<std::complex<double>>;

  struct Worker {
    std::unique_ptr<gpe::Fourier> fourier;
    Waves lines;  // A bundle, as [slab, line].
  };

  Worker& worker(int thread);
  void fill_kernel();
  void convolve_bundle(std::int64_t bundle);
  void for_slabs(const std::function<void(std::int64_t first, int count)>& body) const;

  gpe::Model model_;
  gpe::Slabs slabs_;
  gpe::FourierMaker make_fourier_;
  gpe::Aligned<double> kernel_;  // [bundle, slab, line], with the transforms' 1 / points.
  gpe::Aligned<double> field_;
  Waves spectrum_;
  std::vector<Worker> workers_;  // For each thread.
};

}  // namespace reprise::reference
