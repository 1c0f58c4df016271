// The split-step Crank-Nicolson scheme of Kishor Kumar et al., Comput. Phys. Commun. 195 (2015)
// 117.
#pragma once

#include "reference/gpe/dipoles.hpp"
#include "reference/gpe/measure.hpp"

namespace reprise::reference {

// T is double for imaginary time, and std::complex<double> for real time.
template <class T>
class Condensate {
 public:
  explicit Condensate(const gpe::Model& model, gpe::FourierMaker fourier = gpe::eigen_fourier);

  // First order in time. In imaginary time the state decays, so normalise it after each step.
  void step(std::span<T> psi, gpe::Couplings couplings);
  // Returns the norm that it divided by.
  double normalise(std::span<T> psi) const;
  gpe::Integrals integrals(std::span<const T> psi);

 private:
  // Thomas's elimination is the same for every line along an axis.
  struct Elimination {
    T r;
    std::vector<T> inverse_pivots;
  };

  void apply_potential(T* psi, gpe::Couplings couplings);
  void sweep(T* psi, int axis);
  void solve(T* lines, int count, std::int64_t line_stride, int axis);

  gpe::Model model_;
  DipoleField dipoles_;
  std::array<Elimination, 3> eliminations_;
  std::vector<std::vector<T>> eliminated_;  // For each thread.
};

}  // namespace reprise::reference
