#include "reference/gpe/measure.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace reprise::gpe {
namespace {

using std::int64_t;
using Index = std::array<int, 3>;

// Of `integrand(position, index)`, axis by axis, which also keeps the rounding error small.
template <class Integrand>
double integrate(const Model& model, Integrand integrand) {
  const std::array weights{model.axes[0].weights(), model.axes[1].weights(),
                           model.axes[2].weights()};
  int64_t position = 0;
  double volume = 0;
  for (int i = 0; i < model.axes[0].points; ++i) {
    double plane = 0;
    for (int j = 0; j < model.axes[1].points; ++j) {
      double row = 0;
      for (int k = 0; k < model.axes[2].points; ++k)
        row += weights[2][k] * integrand(position++, Index{i, j, k});
      plane += weights[1][j] * row;
    }
    volume += weights[0][i] * plane;
  }
  return volume;
}

// Five points wide where there is room, three beside a wall, and 0 on it.
template <class Field>
double kinetic_energy(const Model& model, Field field) {
  double sum = 0;
  for (int a = model.is_planar() ? 1 : 0; a < 3; ++a) {
    const Axis& axis = model.axes[a];
    const int64_t stride = model.stride(a);
    const auto squared_slope = [&](int64_t p, const Index& index) {
      const int room = std::min(index[a], axis.points - 1 - index[a]);
      if (room == 0) return 0.0;
      const auto near = field(p + stride) - field(p - stride);
      if (room == 1) return std::norm(near / 2.0);
      return std::norm((8.0 * near - (field(p + 2 * stride) - field(p - 2 * stride))) / 12.0);
    };
    sum += integrate(model, squared_slope) / (axis.spacing * axis.spacing);
  }
  return sum / 2;
}

}  // namespace

Energies energies_of(const Model& model, const Integrals& integrals, Couplings couplings,
                     Flow flow) {
  double alone = flow == Flow::included ? integrals.kinetic : integrals.modulus_kinetic;
  for (const Axis& axis : model.free_axes())
    alone += axis.frequency * axis.frequency * integrals.squares[axis.name - 'x'] / 2;
  const double pairs = couplings.contact * model.contact_scale() * integrals.contact +
                       couplings.dipolar * integrals.dipolar;
  return {alone + pairs, alone + pairs / 2};
}

template <class T>
double norm_of(const Model& model, const T* psi) {
  return std::sqrt(integrate(model, [&](int64_t p, const Index&) { return std::norm(psi[p]); }));
}

template <class T>
Squares squares_of(const Model& model, const T* psi) {
  Squares squares{};
  for (int a = model.is_planar() ? 1 : 0; a < 3; ++a) {
    const Axis& axis = model.axes[a];
    squares[axis.name - 'x'] = integrate(model, [&](int64_t p, const Index& index) {
      return axis.position(index[a]) * axis.position(index[a]) * std::norm(psi[p]);
    });
  }
  return squares;
}

template <class T>
Integrals integrals_of(const Model& model, const T* psi, const double* phi) {
  const auto density = [&](int64_t p) { return std::norm(psi[p]); };
  int64_t centre = 0;
  for (int a = 0; a < 3; ++a) centre += model.axes[a].centre() * model.stride(a);
  return {
      .kinetic = kinetic_energy(model, [&](int64_t p) { return psi[p]; }),
      .modulus_kinetic = kinetic_energy(model, [&](int64_t p) { return std::sqrt(density(p)); }),
      .contact = integrate(model, [&](int64_t p, const Index&) { return density(p) * density(p); }),
      .dipolar = integrate(model, [&](int64_t p, const Index&) { return phi[p] * density(p); }),
      .squares = squares_of(model, psi),
      .central_density = density(centre)};
}

template <class T>
Fit fit_along(const Model& model, int axis, const T* psi) {
  const int points = model.axes[axis].points;
  const int64_t stride = model.stride(axis);
  const int rim = std::max(2, points / 20);
  const double jumps = integrate(model, [&](int64_t p, const Index& index) {
    return index[axis] + 1 < points ? std::norm(psi[p + stride] - psi[p]) : 0.0;
  });
  const double at_walls = integrate(model, [&](int64_t p, const Index& index) {
    return index[axis] < rim || index[axis] >= points - rim ? std::norm(psi[p]) : 0.0;
  });
  const double atoms = std::pow(norm_of(model, psi), 2);
  return {jumps / atoms, at_walls / atoms};
}

template double norm_of(const Model&, const double*);
template double norm_of(const Model&, const std::complex<double>*);
template Squares squares_of(const Model&, const double*);
template Squares squares_of(const Model&, const std::complex<double>*);
template Integrals integrals_of(const Model&, const double*, const double*);
template Integrals integrals_of(const Model&, const std::complex<double>*, const double*);
template Fit fit_along(const Model&, int, const double*);
template Fit fit_along(const Model&, int, const std::complex<double>*);

}  // namespace reprise::gpe
