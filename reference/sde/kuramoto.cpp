#include "reference/sde/kuramoto.hpp"

#include <complex>

#include "reference/sde/noise.hpp"

namespace reprise::reference {
namespace {

using std::int64_t;
using std::numbers::pi;

// Keeps each phase's cosine and sine, and returns their means.
template <class Real>
std::complex<double> mean_field(const Real* phases, std::vector<std::complex<Real>>& directions) {
  std::complex<double> sum = 0;
  for (std::complex<Real>& direction : directions) {
    direction = {std::cos(*phases), std::sin(*phases)};
    sum += direction;
    ++phases;
  }
  return sum / static_cast<double>(directions.size());
}

}  // namespace

template <class Real>
void advance_kuramoto(const sde::Kuramoto& model, const sde::Oscillators<Real>& arrays,
                      int64_t first, int64_t count) {
  const Philox philox = sde::philox_for(model.seed);
  const auto dt = static_cast<Real>(model.dt);
  std::vector<std::complex<Real>> directions(model.oscillators);
  std::vector<Real> pulls(model.oscillators);
  for (int64_t member = 0; member < model.members; ++member) {
    Real* x = arrays.phases + member * model.oscillators;
    auto* field =
        reinterpret_cast<std::complex<double>*>(arrays.field) + member * (model.steps + 1);
    const double coupling = arrays.constants[2 * member];
    const auto kick = static_cast<Real>(std::sqrt(2 * arrays.constants[2 * member + 1] * model.dt));
    const auto pull = [&](std::complex<Real> mean, int64_t i) {
      return mean.imag() * directions[i].real() - mean.real() * directions[i].imag();
    };

    field[first] = mean_field(x, directions);
    for (int64_t step = first; step < first + count; ++step) {
      const std::complex<Real> before(coupling * field[step]);
      std::array<Real, 4> normals{};
      for (int64_t i = 0; i < model.oscillators; ++i) {
        if (i % 4 == 0) {
          normals = sde::normals_of<Real>(
              philox({static_cast<std::uint32_t>(i / 4), static_cast<std::uint32_t>(step),
                      static_cast<std::uint32_t>(member), 2}));
        }
        pulls[i] = pull(before, i);
        const Real own = arrays.frequencies == nullptr ? 0 : arrays.frequencies[i];
        x[i] += dt * (own + pulls[i]) + kick * normals[i % 4];
      }
      if (model.is_second_order) {
        const std::complex<Real> after(coupling * mean_field(x, directions));
        for (int64_t i = 0; i < model.oscillators; ++i)
          x[i] += dt / 2 * (pull(after, i) - pulls[i]);
      }
      for (int64_t i = 0; i < model.oscillators; ++i)
        x[i] = static_cast<Real>(x[i] - 2 * pi * std::rint(x[i] / (2 * pi)));
      field[step + 1] = mean_field(x, directions);
    }
  }
}

template <class Real>
void count_phases(const sde::Kuramoto& model, const Real* phases, int bins, int64_t stride,
                  int64_t* counts) {
  for (int64_t member = 0; member < model.members; ++member, counts += stride) {
    std::fill_n(counts, bins, 0);
    for (int64_t i = 0; i < model.oscillators; ++i) {
      const double place = (*phases++ + pi) * (bins / (2 * pi));
      ++counts[static_cast<int>(std::fmin(std::fmax(place, 0), bins - 1))];
    }
  }
}

template void advance_kuramoto(const sde::Kuramoto&, const sde::Oscillators<float>&, int64_t,
                               int64_t);
template void advance_kuramoto(const sde::Kuramoto&, const sde::Oscillators<double>&, int64_t,
                               int64_t);
template void count_phases(const sde::Kuramoto&, const float*, int, int64_t, int64_t*);
template void count_phases(const sde::Kuramoto&, const double*, int, int64_t, int64_t*);

}  // namespace reprise::reference
