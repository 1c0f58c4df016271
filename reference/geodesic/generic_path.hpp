// A ray of any metric, traced into the past by Runge-Kutta steps.
#pragma once

#include <algorithm>

#include "reference/geodesic/hamiltonian.hpp"

namespace reprise::geodesic {

// Its parameter s has ds = -dt / r. So steps lengthen with the distance, and nothing diverges at
// the horizon. See follow.hpp for what a path does.
class GenericPath {
 public:
  GenericPath(const Metric& metric, const Integrator& integrator, const Particle& photon)
      : metric_(metric),
        integrator_(integrator),
        impact_(length(photon.j) / std::abs(photon.energy)),
        now_(photon),
        now_rate_(rate(photon)),
        next_length_(integrator.method == Method::fixed ? integrator.step : 0.02) {}

  // From here on, a ray bends by less than the tolerance.
  static double far_radius(double impact, double tolerance) {
    return (1 + impact) / std::sqrt(tolerance);
  }

  double propose(double longest_delay) {
    length_ = std::min(next_length_, longest_delay / now_.r);
    if (integrator_.method == Method::fixed) {
      end_ = step(length_);
      return length_;
    }
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
      end_ = step(length_);
      const double excess = end_.error / integrator_.tolerance;
      const double factor = std::isnan(excess) ? 0 : 0.9 * std::pow(excess, -0.2);
      next_length_ = std::min(length_ * std::clamp(factor, 0.2, 5.0), longest_step);
      if (excess <= 1) break;
      length_ = next_length_;
    }
    return length_;
  }

  Particle at(double s) const {
    return s == 0 ? now_ : s == length_ ? end_.photon : step(s).photon;
  }
  double u_at(double s) const { return 1 / at(s).r; }
  double cos_at(double s) const { return at(s).n.z; }

  void advance(double s) {
    if (s != length_) end_ = step(s);
    now_ = end_.photon;
    now_rate_ = end_.rate;
  }

  const Particle& photon() const { return now_; }
  double u() const { return 1 / now_.r; }
  double cos() const { return now_.n.z; }
  double dragged() const { return 0; }
  bool falls() const { return now_.p_r > 0; }
  bool is_far() const { return !falls() && now_.r > far_radius(impact_, integrator_.tolerance); }

 private:
  static constexpr double longest_step = 0.5;
  static constexpr int most_attempts = 30;

  struct Step {
    Particle photon;
    Particle rate;
    double error = 0;
  };

  Particle rate(const Particle& photon) const {
    const Particle affine = flow(metric_, photon).rate;
    return -photon.r / affine.t * affine;
  }

  Step step(double h) const {
    if (integrator_.method == Method::adaptive) return dormand_prince(h);
    const Particle end =
        runge_kutta([this](const Particle& y) { return rate(y); }, now_, now_rate_, h);
    return {end, rate(end)};
  }

  Step dormand_prince(double h) const {
    const Particle& y = now_;
    const Particle& k1 = now_rate_;
    const Particle k2 = rate(y + h / 5 * k1);
    const Particle k3 = rate(y + h * (3.0 / 40 * k1 + 9.0 / 40 * k2));
    const Particle k4 = rate(y + h * (44.0 / 45 * k1 + -56.0 / 15 * k2 + 32.0 / 9 * k3));
    const Particle k5 = rate(y + h * (19372.0 / 6561 * k1 + -25360.0 / 2187 * k2 +
                                      64448.0 / 6561 * k3 + -212.0 / 729 * k4));
    const Particle k6 = rate(y + h * (9017.0 / 3168 * k1 + -355.0 / 33 * k2 + 46732.0 / 5247 * k3 +
                                      49.0 / 176 * k4 + -5103.0 / 18656 * k5));
    const Particle end = y + h * (35.0 / 384 * k1 + 500.0 / 1113 * k3 + 125.0 / 192 * k4 +
                                  -2187.0 / 6784 * k5 + 11.0 / 84 * k6);
    const Particle k7 = rate(end);
    const Particle error = h * (71.0 / 57600 * k1 + -71.0 / 16695 * k3 + 71.0 / 1920 * k4 +
                                -17253.0 / 339200 * k5 + 22.0 / 525 * k6 + -1.0 / 40 * k7);
    // Far out, a ray is nearly radial, and an error in r only moves it along itself.
    const double r_scale = y.r * std::max(1.0, y.r / (impact_ + 4));
    const double energy = std::abs(y.energy);
    return {end, k7,
            std::abs(error.r) / r_scale + std::abs(error.p_r) / (std::abs(y.p_r) + energy) +
                length(error.n) + length(error.j) / (length(y.j) + energy)};
  }

  const Metric& metric_;
  Integrator integrator_;
  double impact_;
  Particle now_;
  Particle now_rate_;
  double next_length_;
  double length_ = 0;
  Step end_;
};

// The start of an equatorial ray, as far out as the integrator needs.
inline Particle photon_from_afar(const Metric& metric, const Integrator& integrator,
                                 double impact) {
  Particle photon{.r = infinity, .p_r = 1, .n = {1, 0, 0}, .j = {0, 0, impact}, .energy = 1};
  if (integrator.method == Method::separated) return photon;
  photon.r = GenericPath::far_radius(std::abs(impact), integrator.tolerance);
  photon.p_r = 0;
  const double across = flow(metric, photon).hamiltonian;
  photon.p_r = std::sqrt(-2 * across / metric_at(metric, photon.r, photon.n).rr.value);
  return photon;
}

}  // namespace reprise::geodesic
