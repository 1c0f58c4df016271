#include "reference/gpe/serial.hpp"

#include <algorithm>
#include <stdexcept>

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
Condensate<T>::Condensate(const gpe::Model& model) : model_(model), dipoles_(model) {
  T e = 1;
  if constexpr (is_complex_v<T>) e = {0, 1};
  int longest = 0;
  for (int a = 0; a < 3; ++a) {
    const gpe::Axis& axis = model.axes[a];
    auto& [r, inverse_pivots] = eliminations_[a];
    r = e * model.time_step / (4 * axis.spacing * axis.spacing);
    inverse_pivots.resize(axis.points);
    for (int j = 1; j < axis.points; ++j)
      inverse_pivots[j] = 1.0 / (1.0 + 2.0 * r - r * r * inverse_pivots[j - 1]);
    longest = std::max(longest, axis.points);
  }
  eliminated_.resize(int64_t{longest} * lines_at_once);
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
  const double* phi = couplings.dipolar != 0 ? dipoles_.of(psi).data() : nullptr;
  const double contact = couplings.contact * model_.contact_scale();
  const auto [first, second, third] = model_.axes;
  for (int i = 0; i < first.points; ++i) {
    for (int j = 0; j < second.points; ++j) {
      const double row_trap = first.trap(i) + second.trap(j);
      for (int k = 0; k < third.points; ++k, ++psi) {
        const double potential = row_trap + third.trap(k) + contact * std::norm(*psi) +
                                 (phi != nullptr ? couplings.dipolar * *phi++ : 0);
        *psi *= propagator<T>(model_.time_step * potential);
      }
    }
  }
}

template <class T>
void Condensate<T>::sweep(T* psi, int axis) {
  // The lines of a slab are evenly spaced: whole rows along the last axis, else neighbours.
  const bool is_last = axis == 2;
  const int points = model_.axes[axis].points;
  const int64_t lines = is_last ? model_.rows() : model_.stride(axis);
  const int64_t line_stride = is_last ? points : 1;
  for (int64_t slab = 0; slab < model_.points(); slab += lines * points) {
    for (int64_t line = 0; line < lines; line += lines_at_once) {
      const auto count = static_cast<int>(std::min<int64_t>(lines_at_once, lines - line));
      solve(psi + slab + line * line_stride, count, line_stride, axis);
    }
  }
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
  const auto q = [rows = eliminated_.data()](int64_t j, int line) -> T& {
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
  for (T& value : psi) value *= 1 / norm;
  return norm;
}

template <class T>
gpe::Integrals Condensate<T>::integrals(std::span<const T> psi) {
  if (std::ssize(psi) != model_.points())
    throw std::invalid_argument("psi needs a value for each point");
  return gpe::integrals_of(psi, dipoles_.of(psi.data()), model_);
}

template class Condensate<double>;
template class Condensate<std::complex<double>>;

}  // namespace reprise::reference
