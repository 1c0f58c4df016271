#include "reference/gpe/serial.hpp"

#include <algorithm>
#include <stdexcept>

#include "reference/gpe/parts.hpp"
#include "reference/support/scalar.hpp"

namespace reprise::reference {
namespace {

using std::int64_t;

// Lines are solved side by side: one alone would wait for each of its own results.
constexpr int lines_at_once = 32;

// exp(-e angle), where e is 1 in imaginary time and i in real time.
template <class T>
T propagator(double angle) {
  if constexpr (is_complex_v<T>) {
    return {std::cos(angle), -std::sin(angle)};
  } else {
    return std::exp(-angle);
  }
}

}  // namespace

template <class T>
Condensate<T>::Condensate(const gpe::Model& model, gpe::FourierMaker fourier)
    : model_(model), dipoles_(model, std::move(fourier)) {
  T e = 1;
  if constexpr (is_complex_v<T>) e = {0, 1};
  for (int a = 0; a < 3; ++a) {
    const gpe::Axis& axis = model.axes[a];
    auto& [r, inverse_pivots] = eliminations_[a];
    r = e * model.time_step / (4 * axis.spacing * axis.spacing);
    inverse_pivots.resize(axis.points);
    for (int j = 1; j < axis.points; ++j)
      inverse_pivots[j] = 1.0 / (1.0 + 2.0 * r - r * r * inverse_pivots[j - 1]);
  }
}

template <class T>
void Condensate<T>::step(std::span<T> psi, gpe::Couplings couplings) {
  if (std::ssize(psi) != model_.points())
    throw std::invalid_argument("psi needs a value for each point");
  apply_potential(psi.data(), couplings);
  for (int axis = model_.is_planar() ? 1 : 0; axis < 3; ++axis) sweep(psi.data(), axis);
}

// psi *= exp(-e tau (V + g |psi|^2 + gd Phi))
template <class T>
void Condensate<T>::apply_potential(T* psi, gpe::Couplings couplings) {
  const double* phi = couplings.dipolar != 0
                          ? dipoles_.of(std::span<const T>(psi, model_.points())).data()
                          : nullptr;
  gpe::in_parts(model_, model_.rows(), [&](int64_t first_row, int64_t end) {
    const auto [first, second, third] = model_.axes;
    const double contact = couplings.contact * model_.contact_scale();
    const double dipolar = couplings.dipolar;
    const double tau = model_.time_step;
    for (int64_t row = first_row, p = row * third.points; row < end; ++row) {
      const double row_trap = first.trap(static_cast<int>(row / second.points)) +
                              second.trap(static_cast<int>(row % second.points));
      for (int k = 0; k < third.points; ++k, ++p) {
        const double potential = row_trap + third.trap(k) + contact * std::norm(psi[p]) +
                                 (phi != nullptr ? dipolar * phi[p] : 0);
        psi[p] *= propagator<T>(tau * potential);
      }
    }
  });
}

template <class T>
void Condensate<T>::sweep(T* psi, int axis) {
  // The lines of a slab are evenly spaced: whole rows along the last axis, else neighbours.
  const bool is_last = axis == 2;
  const int points = model_.axes[axis].points;
  const int64_t lines = is_last ? model_.rows() : model_.stride(axis);
  const int64_t line_stride = is_last ? points : 1;
  const int64_t slabs = model_.points() / (lines * points);
  const int64_t bundles = (lines + lines_at_once - 1) / lines_at_once;  // In a slab.
  eliminated_.resize(std::max<std::size_t>(eliminated_.size(), thread_count()));
  gpe::in_parts(model_, slabs * bundles, [&](int64_t first, int64_t end) {
    for (int64_t bundle = first; bundle < end; ++bundle) {
      const int64_t line = bundle % bundles * lines_at_once;
      const auto count = static_cast<int>(std::min<int64_t>(lines_at_once, lines - line));
      solve(psi + bundle / bundles * lines * points + line * line_stride, count, line_stride, axis);
    }
  });
}

// (1 + 2r) p'[j] - r (p'[j-1] + p'[j+1]) = (1 - 2r) p[j] + r (p[j-1] + p[j+1]), with p' = 0 at both
// ends.
template <class T>
void Condensate<T>::solve(T* lines, int count, int64_t line_stride, int axis) {
  const int last = model_.axes[axis].points - 1;
  const int64_t stride = model_.stride(axis);
  const T r = eliminations_[axis].r;
  const T* inverse_pivots = eliminations_[axis].inverse_pivots.data();
  const auto p = [=](int j, int line) -> T& { return lines[j * stride + line * line_stride]; };
  std::vector<T>& eliminated = eliminated_[thread_index()];
  eliminated.resize(std::max<std::size_t>(eliminated.size(), int64_t{last} * lines_at_once));
  const auto q = [rows = eliminated.data()](int64_t j, int line) -> T& {
    return rows[j * lines_at_once + line];
  };

  for (int j = 1; j < last; ++j) {
    const T own = inverse_pivots[j] * (1.0 - 2.0 * r);
    const T beside = inverse_pivots[j] * r;
    for (int line = 0; line < count; ++line)
      q(j, line) = own * p(j, line) + beside * (p(j - 1, line) + p(j + 1, line) + q(j - 1, line));
  }
  for (int line = 0; line < count; ++line) p(0, line) = p(last, line) = 0;
  for (int j = last - 1; j > 0; --j) {
    const T beside = inverse_pivots[j] * r;
    for (int line = 0; line < count; ++line) p(j, line) = q(j, line) + beside * p(j + 1, line);
  }
}

template <class T>
double Condensate<T>::normalise(std::span<T> psi) const {
  const double norm = gpe::norm_of(psi, model_);
  gpe::in_parts(model_, std::ssize(psi), [psi, norm](int64_t first, int64_t end) {
    const double factor = 1 / norm;
    for (T& value : psi.subspan(first, end - first)) value *= factor;
  });
  return norm;
}

template <class T>
gpe::Integrals Condensate<T>::integrals(std::span<const T> psi) {
  if (std::ssize(psi) != model_.points())
    throw std::invalid_argument("psi needs a value for each point");
  return gpe::integrals_of(psi, dipoles_.of(psi), model_);
}

template class Condensate<double>;
template class Condensate<std::complex<double>>;

}  // namespace reprise::reference
