#include "reference/gpe/dipoles.hpp"

#include <fftw3.h>

#include <cmath>
#include <new>
#include <numbers>

namespace reprise::gpe {
namespace {

using std::numbers::pi;

// sqrt(pi) u exp(u^2) erfc(u). The exponential overflows from u = 26.6.
double screening(double u) {
  if (u < 25) return std::sqrt(pi) * u * std::exp(u * u) * std::erfc(u);
  double sum = 0;
  double term = 1;
  for (int n = 1; n <= 8; ++n) {
    sum += term;
    term *= (1 - 2 * n) / (2 * u * u);
  }
  return sum;
}

// What a cutoff at R leaves of the wave with k R = x. Near 0 the three terms cancel.
double truncation(double x) {
  if (x < 0.03) return x * x / 10 - x * x * x * x / 280;
  return 1 + 3 * std::cos(x) / (x * x) - 3 * std::sin(x) / (x * x * x);
}

}  // namespace

double dipole_kernel(const Model& model, const std::array<double, 3>& k) {
  const double square = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
  const double length = std::sqrt(square);
  const double scale = 4 * pi / 3 * model.contact_scale();
  const double u = length * model.frozen_width / std::numbers::sqrt2;
  if (model.axes[0].name == 'z') return scale * (2 - 3 * screening(u));

  const double along_dipoles = square > 0 ? k[2] * k[2] / square : 0;
  if (model.is_planar()) return scale * (3 * along_dipoles * screening(u) - 1);
  return scale * (3 * along_dipoles - 1) * truncation(length * model.cutoff);
}

}  // namespace reprise::gpe

namespace reprise::reference {
namespace {

double wavenumber(const gpe::Axis& axis, int i) {
  return 2 * std::numbers::pi * (2 * i < axis.points ? i : i - axis.points) / axis.length();
}

std::vector<double> kernel_table(const gpe::Model& model) {
  const auto& [first, second, third] = model.axes;
  std::vector<double> table;
  table.reserve(model.rows() * (third.centre() + 1));
  for (int i = 0; i < first.points; ++i) {
    for (int j = 0; j < second.points; ++j) {
      for (int k = 0; k <= third.centre(); ++k) {
        const std::array wave{wavenumber(first, i), wavenumber(second, j), wavenumber(third, k)};
        table.push_back(gpe::dipole_kernel(model, wave) / static_cast<double>(model.points()));
      }
    }
  }
  return table;
}

template <class T>
T* allocate(std::size_t count) {
  void* memory = fftw_malloc(count * sizeof(T));
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<T*>(memory);
}

}  // namespace

void DipoleField::Release::operator()(void* memory) const {
  fftw_free(memory);
}
void DipoleField::Release::operator()(fftw_plan_s* plan) const {
  fftw_destroy_plan(plan);
}

DipoleField::DipoleField(const gpe::Model& model)
    : points_(model.points()),
      kernel_(kernel_table(model)),
      field_(allocate<double>(points_)),
      spectrum_(allocate<std::complex<double>>(kernel_.size())) {
  const auto& [x, y, z] = model.axes;
  auto* spectrum = reinterpret_cast<fftw_complex*>(spectrum_.get());
  const unsigned effort = FFTW_MEASURE;  // A guessed plan is slower, which would flatter the GPU.
  forward_.reset(
      fftw_plan_dft_r2c_3d(x.points, y.points, z.points, field_.get(), spectrum, effort));
  backward_.reset(
      fftw_plan_dft_c2r_3d(x.points, y.points, z.points, spectrum, field_.get(), effort));
}

void DipoleField::convolve() {
  fftw_execute(forward_.get());
  for (std::size_t i = 0; i < kernel_.size(); ++i) spectrum_[i] *= kernel_[i];
  fftw_execute(backward_.get());
}

}  // namespace reprise::reference
