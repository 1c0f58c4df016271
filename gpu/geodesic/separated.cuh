// The tuned design: Taylor series of Kerr's separated equations, which are in
// reference/geodesic/separated_path.hpp.
//
// They are polynomial, so each term follows from the earlier ones by multiply-adds alone. The last
// terms give the step's length before it is taken, so none is rejected, and the same polynomials
// locate the disc and the sky.
#pragma once

#include "gpu/geodesic/follow.cuh"
#include "gpu/geodesic/series.cuh"

namespace reprise::gpu::geodesic_kernels {

// Order 10 needs half as many steps again, and at 16 the series no longer fit in registers.
inline constexpr int order = 12;

template <bool Timed>
struct KerrSpacetime {
  class Path;
  static constexpr int resident_blocks = Timed ? 2 : 3;

  double a;
  double tolerance;
  double reach;

  __device__ LocalScales scales(double r, double cos, double sin2) const {
    const double sigma = r * r + a * a * cos * cos;
    const double ring = r * r + a * a;
    const double delta = ring - 2 * r;
    const double area = ring * ring - a * a * delta * sin2;
    const double by_sigma = rsqrt(sigma), by_delta = rsqrt(delta), by_area = rsqrt(area);
    const double polar = sigma * by_sigma;
    return {polar * delta * by_delta * by_area, 2 * a * r * by_area * by_area, polar * by_delta,
            polar, area * by_area * by_sigma};
  }

  __device__ double disc_redshift(const Particle& photon) const {
    const double r = photon.r;
    const double r32 = r * sqrt(r);
    return sqrt(r * r * (r - 3) + 2 * a * r32) / ((r32 + a) * photon.energy - photon.j.z);
  }

  __device__ Particle from_infinity(double b) const {
    return {.r = infinity, .p_r = 1, .n = {1, 0, 0}, .j = {0, 0, b}, .energy = 1};
  }
};

template <bool Timed>
class KerrSpacetime<Timed>::Path {
 public:
  static constexpr bool meets_spheres = Timed;

  __device__ Path(const KerrSpacetime& kerr, const Particle& photon)
      : kerr_(kerr), e_(photon.energy), l_(photon.j.z) {
    const double u = 1 / photon.r;
    now_ = {u, d_of(u) * photon.p_r, photon.n, cross(photon.n, photon.j), 0, photon.t};
    b_ = dot(photon.j, photon.j) - ae2() * photon.n.z * photon.n.z;
    frequency_ = rough_log(b_ + 2 * ae2() + e_ * e_) / 2;
    u_scale_ = max(rough_log(u), rough_log(e_) - frequency_);
  }

  __device__ double propose(double longest_delay) {
    const bool keeps_time = Timed && (falls() || now_.u * kerr_.reach >= 1);
    expand_height();
    expand_radius(keeps_time);
    // x and y are expanded later, but oscillate no faster than a circle at `frequency_`.
    int size = max(order * frequency_ - rough_log(factorial), last_terms(m_));
    size = max(size, max(last_terms(u_) - u_scale_, last_terms(psi_)));
    if (keeps_time) size = max(size, last_terms(t_) - rough_log(4));
    const double length = rough_exp((rough_log(kerr_.tolerance) - size) / order);
    return keeps_time ? fmin(length, longest_delay * rough_exp(-rough_log(t_.c[1]))) : length;
  }

  __device__ Particle at(double s) const { return photon_of(state_at(s)); }
  __device__ double u_at(double s) const { return u_.at(s); }
  __device__ double cos_at(double s) const { return m_.at(s); }
  __device__ void advance(double s) { now_ = state_at(s); }

  __device__ Particle photon() const { return photon_of(now_); }
  __device__ double u() const { return now_.u; }
  __device__ double cos() const { return now_.n.z; }
  __device__ double dragged() const { return now_.psi; }
  __device__ bool falls() const { return now_.du > 0; }
  __device__ bool is_far() const { return false; }  // Infinity is just u = 0.

 private:
  using Terms = Series<order>;

  static constexpr double factorial = [] {
    double product = 1;
    for (int k = 2; k <= order; ++k) product *= k;
    return product;
  }();

  struct State {
    double u, du;
    Vec n, dn;
    double psi, t;
  };

  __device__ double ae2() const { return (kerr_.a * e_) * (kerr_.a * e_); }
  __device__ double d_of(double u) const { return 1 + u * (kerr_.a * kerr_.a * u - 2); }

  // Two, as an odd or even function lacks every other.
  __device__ int last_terms(const Terms& series) const {
    return max(rough_log(series.c[order]),
               rough_log(series.c[order - 1]) + frequency_ - rough_log(4));
  }

  __device__ void expand_height() {
    m_.c[0] = now_.n.z;
    m_.c[1] = now_.dn.z;
#pragma unroll
    for (int k = 0; k + 2 <= order; ++k) {
      pull_.c[k] = -2 * ae2() * m_.squared(k) - (k == 0 ? b_ : 0);
      m_.integrate_twice(m_.times(pull_, k) + ae2() * m_.c[k], k);
    }
  }

  __device__ void expand_radius(bool keeps_time) {
    const double a = kerr_.a;
    const double linear = ae2() - b_;
    const double quadratic = 3 * (b_ + ae2() - 2 * a * e_ * l_);
    const double cubic = 2 * a * a * (l_ * l_ - b_);
    const double over_d = 1 / d_of(now_.u);
    Terms u2, d, turning;
    u_.c[0] = now_.u;
    u_.c[1] = now_.du;
    psi_.c[0] = now_.psi;
#pragma unroll
    for (int k = 0; k < order; ++k) {
      u2.c[k] = u_.squared(k);
      if (k + 2 <= order)
        u_.integrate_twice(linear * u_.c[k] + quadratic * u2.c[k] + cubic * u_.times(u2, k), k);
      d.c[k] = a * a * u2.c[k] - 2 * u_.c[k];
      turning.divide(a * a * l_ * u2.c[k] - 2 * a * e_ * u_.c[k], d, over_d, k);
      psi_.integrate(turning.c[k], k);
    }
    if (Timed) t_ = {{now_.t}};
    if (keeps_time) expand_time(d, over_d);
  }

  __device__ void expand_time(const Terms& d, double over_d) {
    const double a = kerr_.a;
    const double radius = 1 / now_.u;
    Terms r, near_horizon;
#pragma unroll
    for (int k = 0; k < order; ++k) {
      r.divide(k == 0 ? 1 : 0, u_, radius, k);
      near_horizon.divide(2 * a * l_ * u_.c[k] - (k == 0 ? 4 * e_ : 0), d, over_d, k);
      t_.integrate(near_horizon.c[k] - e_ * (r.squared(k) + 2 * r.c[k] + a * a * m_.squared(k)), k);
    }
  }

  // x and y decide no event, so their series need not stay in registers while events are sought.
  __device__ void swing(double s, double& value, double& slope) const {
    Terms series{{value, slope}};
#pragma unroll
    for (int k = 0; k + 2 <= order; ++k) series.integrate_twice(series.times(pull_, k), k);
    series.evaluate(s, value, slope);
  }

  __device__ State state_at(double s) const {
    State state = now_;
    u_.evaluate(s, state.u, state.du);
    m_.evaluate(s, state.n.z, state.dn.z);
    state.psi = psi_.at(s);
    if (Timed) state.t = t_.at(s);
    swing(s, state.n.x, state.dn.x);
    swing(s, state.n.y, state.dn.y);
    return state;
  }

  __device__ Particle photon_of(const State& state) const {
    double sin = 0, cos = 0;
    sincos(state.psi, &sin, &cos);
    const Vec n = state.n;
    const Vec j = cross(state.dn, n);
    return {.t = state.t,
            .r = 1 / state.u,
            .p_r = state.du / d_of(state.u),
            .n = {n.x * cos - n.y * sin, n.y * cos + n.x * sin, n.z},
            .j = {j.x * cos - j.y * sin, j.y * cos + j.x * sin, l_},
            .energy = e_};
  }

  const KerrSpacetime& kerr_;
  double e_, l_, b_;
  int frequency_;  // These two are rough logarithms.
  int u_scale_;
  State now_;
  Terms u_, m_, pull_, psi_, t_;
};

}  // namespace reprise::gpu::geodesic_kernels
