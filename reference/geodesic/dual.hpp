#pragma once

namespace reprise::geodesic {

// A value with its derivatives by r and by cos theta.
struct Dual {
  double value = 0, by_r = 0, by_cos = 0;

  friend Dual operator+(Dual a, Dual b) {
    return {a.value + b.value, a.by_r + b.by_r, a.by_cos + b.by_cos};
  }
  friend Dual operator+(Dual a, double b) { return {a.value + b, a.by_r, a.by_cos}; }
  friend Dual operator+(double a, Dual b) { return b + a; }

  friend Dual operator-(Dual a) { return {-a.value, -a.by_r, -a.by_cos}; }
  friend Dual operator-(Dual a, Dual b) { return a + -b; }
  friend Dual operator-(Dual a, double b) { return a + -b; }
  friend Dual operator-(double a, Dual b) { return a + -b; }

  friend Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.by_r * b.value + a.value * b.by_r,
            a.by_cos * b.value + a.value * b.by_cos};
  }
  friend Dual operator*(double a, Dual b) { return {a * b.value, a * b.by_r, a * b.by_cos}; }
  friend Dual operator*(Dual a, double b) { return b * a; }

  friend Dual operator/(double a, Dual b) {
    const double reciprocal = 1 / b.value;
    const double slope = -a * reciprocal * reciprocal;
    return {a * reciprocal, slope * b.by_r, slope * b.by_cos};
  }
  friend Dual operator/(Dual a, Dual b) { return a * (1 / b); }
  friend Dual operator/(Dual a, double b) { return (1 / b) * a; }
};

}  // namespace reprise::geodesic
