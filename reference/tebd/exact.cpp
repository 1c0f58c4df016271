#include "reference/tebd/exact.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "reference/support/lapack.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/tebd/truncate.hpp"

namespace reprise::tebd {
namespace {

using Complex = std::complex<double>;

// Calls apply(parity, dt) for each layer, with no merging of half steps.
template <class Apply>
void trotterise(std::span<const Stage> stages, const Apply& apply) {
  for (const auto& [dt, steps] : stages) {
    for (std::int64_t step = 0; step < steps; ++step) {
      apply(0, dt / 2);
      apply(1, dt);
      apply(0, dt / 2);
    }
  }
}

Eigen::Index power(int d, int exponent) {
  return std::lround(std::pow(d, exponent));
}

// In real arithmetic, as products of std::complex take several times as long.
template <int D>
void apply_to_pairs(const Term& term, Vector<Complex>& psi, Eigen::Index inner) {
  using Pair = Eigen::Matrix<double, D * D, 1>;
  const Eigen::Map<const Eigen::Matrix<Complex, D * D, D * D, Eigen::RowMajor>> matrix(term.data());
  const Eigen::Matrix<double, D * D, D * D> real = matrix.real();
  const Eigen::Matrix<double, D * D, D * D> imag = matrix.imag();
  for (Eigen::Index outer = 0; outer < psi.size(); outer += inner * D * D) {
    for (Eigen::Index first = outer; first < outer + inner; ++first) {
      Pair x = Pair::Zero();
      Pair y = Pair::Zero();
      for (int from = 0; from < D * D; ++from) {
        const Complex& amplitude = psi[first + from * inner];
        x += real.col(from) * amplitude.real() - imag.col(from) * amplitude.imag();
        y += real.col(from) * amplitude.imag() + imag.col(from) * amplitude.real();
      }
      for (int to = 0; to < D * D; ++to) psi[first + to * inner] = {x[to], y[to]};
    }
  }
}

// Site 0 is the slowest digit of a state's index.
Vector<Complex> applied(const Term& term, Vector<Complex> psi, int d, int site) {
  constexpr std::array by_d{apply_to_pairs<2>, apply_to_pairs<3>, apply_to_pairs<4>};
  by_d.at(d - 2)(term, psi, psi.size() / power(d, site + 2));
  return psi;
}

}  // namespace

// 2 N atan(2 x_j) = pi j + sum over k != j of atan(x_j - x_k) + atan(x_j + x_k)
double heisenberg_ground_energy(int sites) {
  std::vector<double> roots(sites / 2);
  double energy = 0;
  for (double before = 1; std::abs(energy - before) > 1e-14 * sites;) {
    before = std::exchange(energy, (sites - 1) / 4.0);
    for (std::size_t j = 0; j < roots.size(); ++j) {
      double phase = std::numbers::pi * static_cast<double>(j + 1);
      for (std::size_t k = 0; k < roots.size(); ++k) {
        if (k != j) phase += std::atan(roots[j] - roots[k]) + std::atan(roots[j] + roots[k]);
      }
      roots[j] = std::tan(phase / (2 * sites)) / 2;
      energy -= 1 / (2 * roots[j] * roots[j] + 0.5);
    }
  }
  return energy;
}

double ising_ground_energy(int sites, double g) {
  return ising_ground_energy(std::vector(sites, g), std::vector(sites - 1, 1.0));
}

double ising_ground_energy(std::span<const double> fields, std::span<const double> couplings) {
  Matrix<double> hopping = Matrix<double>::Zero(std::ssize(fields), std::ssize(fields));
  std::ranges::copy(fields, hopping.diagonal().begin());
  std::ranges::copy(couplings, hopping.diagonal(1).begin());
  return -lapack::svd(hopping, false).s.sum();
}

Reading evolve_state_vector(const Terms& terms, std::span<const double> start, int sites,
                            std::span<const Stage> stages, bool real_time, double noise) {
  const std::size_t d = start.size() / sites;
  std::vector<Complex> amplitudes{1};
  for (int site = 0; site < sites; ++site) {
    std::vector<Complex> longer(d * amplitudes.size());
    for (std::size_t state = 0; state < longer.size(); ++state)
      longer[state] = amplitudes[state / d] * start[site * d + state % d];
    amplitudes = std::move(longer);
  }
  return evolve_state_vector(terms, amplitudes, sites, stages, real_time, noise);
}

Reading evolve_state_vector(const Terms& terms, std::span<const Complex> amplitudes, int sites,
                            std::span<const Stage> stages, bool real_time, double noise) {
  const auto d = static_cast<int>(std::lround(std::pow(terms.front().size(), 0.25)));
  const auto kind = [&](int site) {
    return terms.size() > 3 || site == 0 ? site : site == sites - 2 ? 2 : 1;
  };
  Vector<Complex> psi(amplitudes.size());
  for (Eigen::Index state = 0; state < psi.size(); ++state)
    psi[state] = amplitudes[state] + noise * SplitMix(0).signed_uniform(state);
  std::map<std::pair<int, double>, Term> gates;
  trotterise(stages, [&](int parity, double dt) {
    for (int site = parity; site + 1 < sites; site += 2) {
      Term& own = gates[{kind(site), dt}];
      if (own.empty()) own = gate(terms[kind(site)], real_time ? Complex(0, dt) : dt);
      psi = applied(own, std::move(psi), d, site);
    }
    psi *= 1 / psi.norm();
  });

  const Eigen::Index left_states = power(d, sites / 2);
  const Vector<double> schmidt =
      lapack::svd<Complex>(psi.reshaped(psi.size() / left_states, left_states), false).s;
  Reading reading{.entropy =
                      reference::entropy_of(schmidt.data(), static_cast<int>(schmidt.size()))};
  for (int site = 0; site < sites; ++site) {
    if (site + 1 < sites)
      reading.energy += psi.dot(applied(terms[kind(site)], psi, d, site)).real();
    const Eigen::Index place = power(d, sites - 1 - site);
    for (Eigen::Index state = 0; state < psi.size(); ++state) {
      const double sz = (d - 1) / 2.0 - static_cast<double>(state / place % d);
      reading.staggered_sz += (site % 2 == 0 ? sz : -sz) * std::norm(psi[state]) / sites;
    }
  }
  return reading;
}

// Each up spin is a fermion that hops with amplitude 1/2, and has a row of `orbitals`.
Reading evolve_free_fermions(int sites, std::span<const Stage> stages) {
  Matrix<Complex> orbitals = Matrix<Complex>::Zero((sites + 1) / 2, sites);
  for (int site = 0; site < sites; site += 2) orbitals(site / 2, site) = 1;
  trotterise(stages, [&](int parity, double dt) {
    const Complex hop(0, -std::sin(dt / 2));
    for (int site = parity; site + 1 < sites; site += 2) {
      const Vector<Complex> first = orbitals.col(site);
      orbitals.col(site) = std::cos(dt / 2) * first + hop * orbitals.col(site + 1);
      orbitals.col(site + 1) = hop * first + std::cos(dt / 2) * orbitals.col(site + 1);
    }
  });

  Reading reading;
  for (int site = 0; site < sites; ++site) {
    if (site + 1 < sites) reading.energy += orbitals.col(site).dot(orbitals.col(site + 1)).real();
    reading.staggered_sz +=
        (site % 2 == 0 ? 1 : -1) * (orbitals.col(site).squaredNorm() - 0.5) / sites;
  }
  for (const double value : lapack::svd<Complex>(orbitals.leftCols(sites / 2), false).s) {
    for (const double chance : {value * value, 1 - value * value}) {
      if (chance > 0) reading.entropy -= chance * std::log(chance);
    }
  }
  return reading;
}

}  // namespace reprise::tebd
