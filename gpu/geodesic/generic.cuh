// The paper's design: Runge-Kutta steps of the geodesic equations, for any metric. The equations
// and their parameter are those of reference/geodesic/generic_path.hpp.
#pragma once

#include "gpu/geodesic/follow.cuh"
#include "gpu/geodesic/jet.cuh"

namespace reprise::gpu::geodesic_kernels {

template <class GivenMetric, Method Stepping>
struct GenericSpacetime {
  class Path;
  static constexpr int resident_blocks = 2;

  GivenMetric metric;
  double tolerance;
  double fixed_step;

  __device__ LocalScales scales(double r, double cos, double sin2) const {
    const InverseMetric<double> g = metric.inverse(r, cos, sin2);
    return {rsqrt(-g.tt), g.t_phi / g.tt, rsqrt(g.rr), rsqrt(g.theta_theta),
            rsqrt((g.phi_phi - g.t_phi * g.t_phi / g.tt) * sin2)};
  }

  // The gas has L / E = b, where d/dr of g^tt - 2b g^tphi + b^2 g^phiphi vanishes.
  __device__ double disc_redshift(const Particle& photon) const {
    const InverseMetric<Jet> g = metric.inverse(Jet{photon.r, 1}, Jet{}, Jet{1});
    const double b =
        g.tt.dr / (g.t_phi.dr + sqrt(g.t_phi.dr * g.t_phi.dr - g.tt.dr * g.phi_phi.dr));
    const double norm = (2 * g.t_phi.f - b * g.phi_phi.f) * b - g.tt.f;
    const double e = photon.energy;
    const double l = photon.j.z;
    return sqrt(norm) / (g.t_phi.f * (b * e + l) - g.tt.f * e - g.phi_phi.f * b * l);
  }

  // Beyond it, a ray bends by less than the tolerance.
  __device__ double far_radius(double impact) const { return (1 + impact) * rsqrt(tolerance); }

  __device__ Particle from_infinity(double b) const {
    const double r = far_radius(fabs(b));
    const InverseMetric<double> g = metric.inverse(r, 0.0, 1.0);
    const double p_r = sqrt(((2 * g.t_phi - b * g.phi_phi) * b - g.tt) / g.rr);
    return {.r = r, .p_r = p_r, .n = {1, 0, 0}, .j = {0, 0, b}, .energy = 1};
  }
};

// What changes along a ray.
struct Phase {
  enum Index { t, r, p_r, n_x, n_y, n_z, j_x, j_y, count };
  double at[count];
};

template <class GivenMetric>
struct Hamiltonian {
  const GivenMetric& metric;
  double e;
  double l;

  __device__ __forceinline__ Phase rate(const Phase& state) const {
    const auto& [t, r, p_r, n_x, n_y, n_z, j_x, j_y] = state.at;
    const Jet sin2{fmax(n_x * n_x + n_y * n_y, 1e-12), 0, -2 * n_z};  // So that the poles cancel.
    const InverseMetric<Jet> g = metric.inverse(Jet{r, 1, 0}, Jet{n_z, 0, 1}, sin2);
    const Jet excess = g.phi_phi - g.theta_theta / sin2;
    const Jet twice_h = e * e * g.tt - 2 * e * l * g.t_phi + l * l * excess + p_r * p_r * g.rr +
                        (j_x * j_x + j_y * j_y + l * l) * g.theta_theta;
    const double pace = r / (g.tt.f * e - g.t_phi.f * l);  // Of the affine parameter.
    const double dragging = pace * (excess.f * l - g.t_phi.f * e);
    const double torque = pace / 2 * twice_h.dm;
    const Vec turning =
        cross(pace * g.theta_theta.f * Vec{j_x, j_y, l} + Vec{0, 0, dragging}, {n_x, n_y, n_z});
    return {{-r, pace * g.rr.f * p_r, -pace / 2 * twice_h.dr, turning.x, turning.y, turning.z,
             -dragging * j_y - torque * n_y, dragging * j_x + torque * n_x}};
  }
};

// In both tableaux, the last stage is the step's end, and so the first of the next.
template <Method>
struct Tableau {
  static constexpr int stages = 5;
  double a[stages][stages] = {{}, {0.5}, {0, 0.5}, {0, 0, 1}, {1. / 6, 1. / 3, 1. / 3, 1. / 6}};
  double error[stages] = {};
};

template <>
struct Tableau<Method::adaptive> {
  static constexpr int stages = 7;
  double a[stages][stages] = {{},
                              {1. / 5},
                              {3. / 40, 9. / 40},
                              {44. / 45, -56. / 15, 32. / 9},
                              {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
                              {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
                              {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}};
  double error[stages] = {71. / 57600,      0,         -71. / 16695, 71. / 1920,
                          -17253. / 339200, 22. / 525, -1. / 40};
};

struct Stride {
  Phase end;
  Phase end_rate;
  Phase error;  // For a unit of length.
};

template <Method Stepping, class GivenMetric>
__device__ __forceinline__ Stride stride(const Hamiltonian<GivenMetric>& hamiltonian,
                                         const Phase& start, const Phase& start_rate, double h) {
  constexpr Tableau<Stepping> tableau;
  Phase rates[tableau.stages] = {start_rate};
  const auto combine = [&](const double* weights, int stages, int i) {
    double sum = -0.0;  // Adding to this costs nothing.
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      if (weights[stage] != 0) sum += weights[stage] * rates[stage].at[i];
    }
    return sum;
  };
  Stride made{};
#pragma unroll
  for (int stage = 1; stage < tableau.stages; ++stage) {
#pragma unroll
    for (int i = 0; i < Phase::count; ++i)
      made.end.at[i] = start.at[i] + h * combine(tableau.a[stage], stage, i);
    rates[stage] = hamiltonian.rate(made.end);
  }
  made.end_rate = rates[tableau.stages - 1];
#pragma unroll
  for (int i = 0; i < Phase::count; ++i)
    made.error.at[i] = combine(tableau.error, tableau.stages, i);
  return made;
}

// Only events need a part of a step, so their many calls share one copy of the code.
template <Method Stepping, class GivenMetric>
__device__ __noinline__ Phase part_of_stride(Hamiltonian<GivenMetric> hamiltonian, Phase start,
                                             double h) {
  return stride<Stepping>(hamiltonian, start, hamiltonian.rate(start), h).end;
}

template <class GivenMetric, Method Stepping>
class GenericSpacetime<GivenMetric, Stepping>::Path {
 public:
  static constexpr bool meets_spheres = true;

  __device__ Path(const GenericSpacetime& spacetime, const Particle& p)
      : spacetime_(spacetime),
        hamiltonian_{spacetime.metric, p.energy, p.j.z},
        impact_(sqrt(dot(p.j, p.j)) / fabs(p.energy)),
        far_(spacetime.far_radius(impact_)),
        now_{{p.t, p.r, p.p_r, p.n.x, p.n.y, p.n.z, p.j.x, p.j.y}},
        rate_(hamiltonian_.rate(now_)),
        next_length_(Stepping == Method::fixed ? spacetime.fixed_step : 0.02) {}

  __device__ double propose(double longest_delay) {
    if (Stepping == Method::fixed) next_length_ = spacetime_.fixed_step;
    if (next_length_ * now_.at[Phase::r] > longest_delay) next_length_ = longest_delay * u();
    Stride made;
    for (int attempt = 0; attempt < 30; ++attempt) {
      length_ = next_length_;
      made = stride<Stepping>(hamiltonian_, now_, rate_, length_);
      if (Stepping == Method::fixed) break;
      const float excess = length_ * size_of(made.error) / static_cast<float>(spacetime_.tolerance);
      const float factor = fminf(fmaxf(0.9F * __powf(excess, -0.2F), 0.2F), 5);
      next_length_ = fmin(length_ * factor, 0.5);
      if (excess <= 1) break;
    }
    end_ = made.end;
    rate_ = made.end_rate;
    return length_;
  }

  __device__ Particle at(double s) const { return photon_of(phase_at(s)); }
  __device__ double u_at(double s) const { return 1 / phase_at(s).at[Phase::r]; }
  __device__ double cos_at(double s) const { return phase_at(s).at[Phase::n_z]; }
  // A ray ends with the first step that is cut short, so it needs no rate there.
  __device__ void advance(double s) { now_ = phase_at(s); }

  __device__ Particle photon() const { return photon_of(now_); }
  __device__ double u() const { return 1 / now_.at[Phase::r]; }
  __device__ double cos() const { return now_.at[Phase::n_z]; }
  __device__ double dragged() const { return 0; }
  __device__ bool falls() const { return now_.at[Phase::p_r] > 0; }
  __device__ bool is_far() const { return !falls() && now_.at[Phase::r] > far_; }

 private:
  __device__ Phase phase_at(double s) const {
    return s == length_ ? end_ : part_of_stride<Stepping>(hamiltonian_, now_, s);
  }

  __device__ Particle photon_of(const Phase& state) const {
    const auto& [t, r, p_r, n_x, n_y, n_z, j_x, j_y] = state.at;
    return {t, r, p_r, {n_x, n_y, n_z}, {j_x, j_y, hamiltonian_.l}, hamiltonian_.e};
  }

  __device__ float size_of(const Phase& error) const {
    const auto& [t, r, p_r, n_x, n_y, n_z, j_x, j_y] = error.at;
    const float radius = now_.at[Phase::r];
    const float impact = impact_;
    const float energy = fabs(hamiltonian_.e);
    return fabsf(r) / (radius * fmaxf(1, radius / (impact + 4))) +
           fabsf(p_r) / (fabsf(now_.at[Phase::p_r]) + energy) +
           sqrtf(n_x * n_x + n_y * n_y + n_z * n_z) +
           sqrtf(j_x * j_x + j_y * j_y) / (energy * (impact + 1));
  }

  const GenericSpacetime& spacetime_;
  Hamiltonian<GivenMetric> hamiltonian_;
  double impact_;
  double far_;
  Phase now_;
  Phase rate_;
  Phase end_{};
  double next_length_;
  double length_ = 0;
};

}  // namespace reprise::gpu::geodesic_kernels
