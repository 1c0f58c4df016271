#include "reference/gpe/dipoles.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "reference/gpe/parts.hpp"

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

constexpr int bundle_width = gpe::Slabs::bundle_width;

double wavenumber(const gpe::Axis& axis, int i) {
  return 2 * std::numbers::pi * (2 * i < axis.points ? i : i - axis.points) / axis.length();
}

}  // namespace

DipoleField::DipoleField(const gpe::Model& model, gpe::FourierMaker fourier)
    : model_(model),
      slabs_(model),
      make_fourier_(std::move(fourier)),
      kernel_(gpe::allocate_aligned<double>(slabs_.bundles() * slabs_.bundle_size())),
      field_(gpe::allocate_aligned<double>(model.points())),
      spectrum_(gpe::allocate_aligned<std::complex<double>>(slabs_.count * slabs_.waves())),
      workers_(1) {
  fill_kernel();
  worker(0);  // A library may take long to plan.
}

DipoleField::Worker& DipoleField::worker(int thread) {
  Worker& own = workers_[thread];
  if (!own.fourier)
    own = {make_fourier_(slabs_),
           gpe::allocate_aligned<std::complex<double>>(slabs_.bundle_size())};
  return own;
}

void DipoleField::fill_kernel() {
  const int half = slabs_.row_waves();
  const std::int64_t size = slabs_.bundle_size();
  gpe::in_parts(model_, slabs_.bundles(), [&](std::int64_t first, std::int64_t end) {
    const auto& [x, y, z] = model_.axes;
    for (std::int64_t at = first * size; at < end * size; ++at) {
      const std::int64_t line = at / size * bundle_width + at % bundle_width;
      const std::int64_t row = (at / bundle_width % slabs_.count * slabs_.waves() + line) / half;
      const std::array wave{wavenumber(x, static_cast<int>(row / y.points)),
                            wavenumber(y, static_cast<int>(row % y.points)),
                            wavenumber(z, static_cast<int>(line % half))};
      kernel_[at] = line < slabs_.waves()
                        ? gpe::dipole_kernel(model_, wave) / static_cast<double>(model_.points())
                        : 0;
    }
  });
}

void DipoleField::convolve_bundle(std::int64_t bundle) {
  const Worker& own = worker(thread_index());
  const std::int64_t slabs = slabs_.count;
  const std::int64_t waves = slabs_.waves();
  const std::int64_t size = slabs_.bundle_size();
  std::complex<double>* lines = own.lines.get();
  std::complex<double>* spectrum = &spectrum_[bundle * bundle_width];
  const double* kernel = &kernel_[bundle * size];
  const auto width = std::min<std::int64_t>(bundle_width, waves - bundle * bundle_width);
  // A copy of constant length needs no call.
  const auto copy = [width](const std::complex<double>* from, std::complex<double>* to) {
    width == bundle_width ? std::memcpy(to, from, bundle_width * sizeof *to)
                          : std::memcpy(to, from, width * sizeof *to);
  };

  if (width < bundle_width) std::fill_n(lines, size, 0);
  for (std::int64_t slab = 0; slab < slabs; ++slab)
    copy(spectrum + slab * waves, lines + slab * bundle_width);
  own.fourier->forward_bundle(lines);
  for (std::int64_t i = 0; i < size; ++i) lines[i] *= kernel[i];
  own.fourier->backward_bundle(lines);
  for (std::int64_t slab = 0; slab < slabs; ++slab)
    copy(lines + slab * bundle_width, spectrum + slab * waves);
}

// In a plane a slab is one row, and it takes 16 to fill the lanes of a vector.
void DipoleField::for_slabs(const std::function<void(std::int64_t, int)>& body) const {
  const std::int64_t at_once = model_.is_planar() ? 16 : 1;
  const std::int64_t groups = (slabs_.count + at_once - 1) / at_once;
  gpe::in_parts(model_, groups, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t slab = first * at_once; slab < end * at_once; slab += at_once)
      body(slab, static_cast<int>(std::min(at_once, slabs_.count - slab)));
  });
}

std::span<const double> DipoleField::of(gpe::State psi) {
  workers_.resize(std::max<std::size_t>(workers_.size(), thread_count()));
  const std::int64_t points = slabs_.points();
  const std::int64_t waves = slabs_.waves();
  for_slabs([&](std::int64_t first, int count) {
    double* density = &field_[first * points];
    const auto square = [&](auto values) {
      std::ranges::transform(values.subspan(first * points, count * points), density,
                             [](auto value) { return std::norm(value); });
    };
    std::visit(square, psi);
    worker(thread_index()).fourier->forward_slabs(density, &spectrum_[first * waves], count);
  });
  gpe::in_parts(model_, slabs_.bundles(), [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t bundle = first; bundle < end; ++bundle) convolve_bundle(bundle);
  });
  for_slabs([&](std::int64_t first, int count) {
    gpe::Fourier& fourier = *worker(thread_index()).fourier;
    fourier.backward_slabs(&spectrum_[first * waves], &field_[first * points], count);
  });
  return {field_.get(), static_cast<std::size_t>(model_.points())};
}

}  // namespace reprise::reference
