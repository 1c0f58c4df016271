#include "reference/lattice/exact.hpp"

#include <boost/math/differentiation/autodiff.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace reprise::lattice {
namespace {

using Complex = std::complex<double>;
using std::numbers::ln2;
using std::numbers::pi;

// Below this the formula's logarithms cancel, and the series is closer.
constexpr double series_beta = 1e-5;

double real_part(const Complex& value) {
  return value.real();
}
template <class Number>
double real_part(const Number& value) {
  return static_cast<double>(value);
}

// 2 Z = (2 sinh 2K)^(N/2) times the sum over odd and even l of
//   prod 2 cosh(m g_l / 2) + prod 2 sinh(m g_l / 2),   cosh g_l = cosh 2K coth 2K - cos(pi l / n)
// for m rows of n sites. With a complex K the sides must be even.
template <class Number>
Number ln_partition(const Lattice& lattice, const Number& k) {
  const int n = std::min(lattice.lx, lattice.ly);
  const double m = std::max(lattice.lx, lattice.ly);
  const Number sinh_2k = sinh(2.0 * k);
  const Number diagonal = sinh_2k + 1.0 / sinh_2k;
  const Number ln_tanh = log((1.0 - exp(-2.0 * k)) / (1.0 + exp(-2.0 * k)));

  std::array<Number, 2> ln_cosh{Number(0), Number(0)};
  std::array<Number, 2> tanh_product{Number(1), Number(1)};
  for (int l = 0; l < 2 * n; ++l) {
    // These two have no partner 2n - l to cancel their sign.
    const Number gap = l == 0   ? 2.0 * k + ln_tanh
                       : l == n ? 2.0 * k - ln_tanh
                                : acosh(diagonal - std::cos(pi * std::min(l, 2 * n - l) / n));
    const double sign = real_part(gap) < 0 ? -1 : 1;
    const Number decay = exp(-sign * m * gap);
    ln_cosh[l % 2] += sign * m / 2 * gap + log(1.0 + decay);
    tanh_product[l % 2] *= sign * (1.0 - decay) / (1.0 + decay);
  }
  const int larger = real_part(ln_cosh[1]) > real_part(ln_cosh[0]) ? 1 : 0;
  const Number sum = 1.0 + tanh_product[larger] +
                     exp(ln_cosh[1 - larger] - ln_cosh[larger]) * (1.0 + tanh_product[1 - larger]);
  return m * n / 2 * log(2.0 * sinh_2k) - ln2 + ln_cosh[larger] + log(sum);
}

}  // namespace

Thermodynamics exact_ising(const Lattice& lattice, double beta) {
  if (beta < series_beta) {
    // A bond to the site itself is a constant, and a doubled bond has twice the variance.
    const auto constant = [](int side) { return side == 1 ? 1.0 : 0.0; };
    const auto variance = [](int side) { return side == 1 ? 0.0 : side == 2 ? 2.0 : 1.0; };
    const double mean = constant(lattice.lx) + constant(lattice.ly);
    const double spread = variance(lattice.lx) + variance(lattice.ly);
    return {ln2 + beta * mean + beta * beta * spread / 2, -mean - beta * spread,
            beta * beta * spread};
  }
  const auto ln_z =
      ln_partition(lattice, boost::math::differentiation::make_fvar<double, 2>(beta)) /
      static_cast<double>(lattice.sites());
  return {ln_z.derivative(0), -ln_z.derivative(1), std::max(0.0, beta * beta * ln_z.derivative(2))};
}

double exact_ln_z(const Lattice& lattice, double beta) {
  if (beta < series_beta) return exact_ising(lattice, beta).ln_z;
  return ln_partition(lattice, beta) / static_cast<double>(lattice.sites());
}

// Z(beta + i t) / Z(beta) is the Fourier transform of the levels' probabilities at beta. Rounding
// hides all but the likely ones, so the spectrum is pieced together from several temperatures.
std::vector<double> exact_ln_g(const Lattice& lattice) {
  constexpr double least_probability = 1e-5;
  const std::int64_t levels = lattice.levels();
  const auto sites = static_cast<double>(lattice.sites());
  std::vector<double> ln_g(levels, -INFINITY);
  std::vector<Complex> roots(levels);
  for (std::int64_t j = 0; j < levels; ++j) {
    roots[j] = std::polar(1.0, 2 * pi * static_cast<double>(j) / static_cast<double>(levels));
  }

  std::int64_t level = lattice.sites() / 2;
  for (double beta = 1 / std::sqrt(2 * sites); level >= 0;) {
    const double ln_z = ln_partition(lattice, Complex(beta)).real();
    std::vector<Complex> transform(levels / 2 + 1);
    for (std::size_t j = 1; j < transform.size(); ++j) {
      const double t = std::arg(roots[j]) / 4;
      transform[j] =
          std::exp(ln_partition(lattice, Complex(beta, t)) - Complex(ln_z, 2 * sites * t));
    }
    for (; level >= 0; --level) {
      if (!lattice.level_has_states(level)) continue;
      double sum = 1;
      for (std::size_t j = 1; j < transform.size(); ++j) {
        sum += 2 * (transform[j] * roots[j * level % levels]).real();
      }
      const double probability = sum / static_cast<double>(levels);
      if (probability < least_probability) break;
      ln_g[level] =
          std::log(probability) + ln_z + beta * static_cast<double>(lattice.energy_of(level));
      ln_g[lattice.sites() - level] = ln_g[level];
    }
    // Moves the mean energy by about three standard deviations.
    beta += std::min(0.1, 3 * beta / std::sqrt(sites * exact_ising(lattice, beta).specific_heat));
  }
  return ln_g;
}

}  // namespace reprise::lattice
