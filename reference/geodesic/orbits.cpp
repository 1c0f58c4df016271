#include "reference/geodesic/orbits.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/tools/minima.hpp>

#include <numbers>
#include <stdexcept>

#include "reference/geodesic/hamiltonian.hpp"

namespace reprise::geodesic {
namespace {

// Beyond every photon orbit and every innermost stable one.
constexpr double outer_limit = 30;

// The radius between the two at which `holds` ceases to.
template <class Real, class Test>
Real boundary(Real fails_at, Real holds_at, const Test& holds) {
  for (int halving = 0; halving < 100; ++halving) {
    const Real middle = (fails_at + holds_at) / 2;
    (holds(middle) ? holds_at : fails_at) = middle;
  }
  return holds_at;
}

}  // namespace

// dH/dr = 0 is a quadratic in L / E, and H = -1/2 then gives E.
CircularOrbit circular_orbit(const Metric& metric, double r, Sense sense) {
  const InverseMetric<Dual> g = metric_at(metric, r, {1, 0, 0});
  const double root = std::sqrt(g.t_phi.by_r * g.t_phi.by_r - g.phi_phi.by_r * g.tt.by_r);
  const double b = g.tt.by_r / (g.t_phi.by_r + static_cast<int>(sense) * root);
  const double t_rate = g.t_phi.value * b - g.tt.value;
  const double phi_rate = g.phi_phi.value * b - g.t_phi.value;
  const double energy = 1 / std::sqrt(t_rate - b * phi_rate);
  return {b, energy, energy * t_rate, phi_rate / t_rate};
}

double horizon(const Metric& metric) {
  const double r = std::visit([](const auto& given) { return given.horizon(); }, metric);
  if (std::isnan(r))
    throw std::invalid_argument(
        "a naked singularity has no horizon, and is not traced. Keep spin^2 + charge^2 at most 1");
  return r;
}

double photon_orbit(const Metric& metric, Sense sense) {
  const auto has_orbit = [&](double r) {
    return std::isfinite(circular_orbit(metric, r, sense).energy);
  };
  // From outside, as the quadratic has roots again further in.
  const double edge = horizon(metric);
  double height = outer_limit;
  while (height > least_height && has_orbit(edge + 0.9 * height)) height *= 0.9;
  return std::max(boundary(edge + 0.9 * height, edge + height, has_orbit), edge + least_height);
}

bool orbits_reach_horizon(const Metric& metric, Sense sense) {
  return photon_orbit(metric, sense) <= horizon(metric) + least_height;
}

double innermost_photon_orbit(const Metric& metric) {
  return std::min(photon_orbit(metric, prograde), photon_orbit(metric, retrograde));
}

double innermost_stable_orbit(const Metric& metric, Sense sense) {
  const auto energy = [&](double r) { return circular_orbit(metric, r, sense).energy; };
  const double least = photon_orbit(metric, sense) * (1 + 1e-6);
  // A minimum is found to half of FP64's digits, so the rest are dropped.
  return std::round(1e6 *
                    boost::math::tools::brent_find_minima(energy, least, outer_limit, 53).first) /
         1e6;
}

double critical_impact(const Metric& metric, Sense sense) {
  return circular_orbit(metric, photon_orbit(metric, sense), sense).impact;
}

Deflection deflection_by_quadrature(const Metric& metric, double impact) {
  using Real = long double;
  const Sense sense = impact < 0 ? retrograde : prograde;
  if (std::abs(impact) <= std::abs(critical_impact(metric, sense))) return {Fate::captured};

  const Real b = impact;
  const auto metric_on_equator = [&](Real r) {
    return std::visit([r](const auto& given) { return given.inverse(r, Real{0}, Real{1}); },
                      metric);
  };
  // g^rr p_r^2, by H = 0.
  const auto radial_part = [&](const InverseMetric<Real>& g) {
    return (2 * g.t_phi - g.phi_phi * b) * b - g.tt;
  };
  const Real periapsis = boundary<Real>(photon_orbit(metric, sense), 2 * std::abs(b), [&](Real r) {
    return radial_part(metric_on_equator(r)) > 0;
  });
  // r = periapsis / (1 - s^2) takes away the turning point's singularity.
  const auto phi_rate = [&](Real s) {
    const Real r = periapsis / (1 - s * s);
    const InverseMetric<Real> g = metric_on_equator(r);
    return (g.phi_phi * b - g.t_phi) / std::sqrt(g.rr * radial_part(g)) * 2 * std::abs(s) * r * r /
           periapsis;
  };
  // Near the critical impact there is a peak at s = 0, so the panels shrink towards it.
  using Rule = boost::math::quadrature::gauss<Real, 20>;
  constexpr int panels = 8;
  Real edge = std::ldexp(Real{1}, -panels);
  Real swept = Rule::integrate(phi_rate, -edge, edge);
  for (int panel = 0; panel < panels; ++panel, edge *= 2)
    swept += 2 * Rule::integrate(phi_rate, edge, 2 * edge);
  return {Fate::sky, static_cast<double>(std::abs(swept) - std::numbers::pi_v<Real>)};
}

}  // namespace reprise::geodesic
