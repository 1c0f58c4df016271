// The tuned design: Taylor series of Kerr and Newman's separated equations, which are in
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

// What the equations need of the spin a and the charge q.
struct Hole {
  explicit Hole(const KerrNewman& given)
      : a(given.spin),
        q2(given.charge * given.charge),
        d_square(a * a + q2),
        charge_share(q2 > 0 ? q2 / d_square : 0) {}

  double a;
  double q2;
  double d_square;      // Of u^2 in D.
  double charge_share;  // Of that.
};

template <bool Timed>
struct SeparatedSpacetime {
  class Path;
  static constexpr int resident_blocks = Timed ? 2 : 3;

  Hole hole;
  double tolerance;
  double reach;

  __device__ LocalScales scales(double r, double cos, double sin2) const {
    const double a = hole.a;
    const double source = 2 * r - hole.q2;
    const double sigma = r * r + a * a * cos * cos;
    const double ring = r * r + a * a;
    const double delta = ring - source;
    const double area = ring * ring - a * a * delta * sin2;
    const double by_sigma = rsqrt(sigma), by_delta = rsqrt(delta), by_area = rsqrt(area);
    const double polar = sigma * by_sigma;
    return {polar * delta * by_delta * by_area, a * source * by_area * by_area, polar * by_delta,
            polar, area * by_area * by_sigma};
  }

  // The gas circles at the rate 1 / (kepler + a).
  __device__ double disc_redshift(const Particle& photon) const {
    const double r = photon.r;
    const double slowing = r / (r - hole.q2);
    const double kepler = r * sqrt(slowing * r);
    return sqrt(r * r * (slowing * (r - 1) - 2) + 2 * hole.a * kepler) /
           ((kepler + hole.a) * photon.energy - photon.j.z);
  }

  __device__ Particle from_infinity(double b) const {
    return {.r = infinity, .p_r = 1, .n = {1, 0, 0}, .j = {0, 0, b}, .energy = 1};
  }
};

template <bool Timed>
class SeparatedSpacetime<Timed>::Path {
 public:
  static constexpr bool meets_spheres = Timed;

  __device__ Path(const SeparatedSpacetime& spacetime, const Particle& photon)
      : spacetime_(spacetime), e_(photon.energy), l_(photon.j.z) {
    const double u = 1 / photon.r;
    now_ = {u, d_of(u) * photon.p_r, photon.n, cross(photon.n, photon.j), 0, photon.t};
    b_ = dot(photon.j, photon.j) - ae2() * photon.n.z * photon.n.z;
    frequency_ = rough_log(b_ + 2 * ae2() + e_ * e_) / 2;
    u_scale_ = max(rough_log(u), rough_log(e_) - frequency_);
  }

  __device__ double propose(double longest_delay) {
    const bool keeps_time = Timed && (falls() || now_.u * spacetime_.reach >= 1);
    expand_height();
    expand_radius(keeps_time);
    // x and y are expanded later, but oscillate no faster than a circle at `frequency_`.
    int size = max(order * frequency_ - rough_log(factorial), last_terms(m_));
    size = max(size, max(last_terms(u_) - u_scale_, last_terms(psi_)));
    if (keeps_time) size = max(size, last_terms(t_) - rough_log(4));
    const double length = rough_exp((rough_log(spacetime_.tolerance) - size) / order);
    if (!keeps_time) return length;
    const double longest = longest_delay * rough_exp(-rough_log(t_.c[1]));
    return longest < length ? longest : length;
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

  __device__ const Hole& hole() const { return spacetime_.hole; }
  __device__ double ae2() const { return (hole().a * e_) * (hole().a * e_); }
  __device__ double d_of(double u) const { return 1 + u * (hole().d_square * u - 2); }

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
    const double a = hole().a;
    const double linear = ae2() - b_;
    const double q2 = hole().q2;
    const double big_k = b_ + ae2() - 2 * a * e_ * l_;
    const double quadratic = 3 * big_k;
    const double cubic = 2 * a * a * (l_ * l_ - b_) - 2 * q2 * big_k;
    const double a_n_slope = a * a * l_ + a * q2 * e_;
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
      d.c[k] = hole().d_square * u2.c[k] - 2 * u_.c[k];
      turning.divide(a_n_slope * u2.c[k] - 2 * a * e_ * u_.c[k], d, over_d, k);
      psi_.integrate(turning.c[k], k);
    }
    if (Timed) t_ = {{now_.t}};
    if (keeps_time) expand_time(d, over_d);
  }

  // (2 - q^2 u) N / D is divided out, to whole + (constant - linear u) / D, and
  // r^2 + 2r is (r + 1)^2 - 1. So a charge adds no series.
  __device__ void expand_time(const Terms& d, double over_d) {
    const double a = hole().a;
    const double q2e = hole().q2 * e_;
    const double n_slope = a * l_ + q2e;
    const double whole = hole().charge_share * n_slope;
    const double constant = 4 * e_ - whole;
    const double linear = 2 * (n_slope + q2e - whole);
    const double radius = 1 / now_.u;
    Terms r, r_plus_1, near_horizon;
#pragma unroll
    for (int k = 0; k < order; ++k) {
      r.divide(k == 0 ? 1 : 0, u_, radius, k);
      r_plus_1.c[k] = k == 0 ? radius + 1 : r.c[k];
      near_horizon.divide(linear * u_.c[k] - (k == 0 ? constant : 0), d, over_d, k);
      t_.integrate(near_horizon.c[k] - e_ * (r_plus_1.squared(k) + a * a * m_.squared(k)), k);
    }
    t_.c[1] += e_ + q2e - whole;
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

  const SeparatedSpacetime& spacetime_;
  double e_, l_, b_;
  int frequency_;  // These two are rough logarithms.
  int u_scale_;
  State now_;
  Terms u_, m_, pull_, psi_, t_;
};

}  // namespace reprise::gpu::geodesic_kernels
