#pragma once

namespace reprise::gpu::geodesic_kernels {

// A function of r and m = cos theta at one point, with both derivatives.
struct Jet {
  double f = 0, dr = 0, dm = 0;
};

// g(x), where g has this value and slope.
constexpr Jet chain(double value, double slope, Jet x) {
  return {value, slope * x.dr, slope * x.dm};
}

constexpr Jet operator+(Jet x, Jet y) {
  return {x.f + y.f, x.dr + y.dr, x.dm + y.dm};
}
constexpr Jet operator-(Jet x, Jet y) {
  return {x.f - y.f, x.dr - y.dr, x.dm - y.dm};
}
constexpr Jet operator*(Jet x, Jet y) {
  return {x.f * y.f, x.f * y.dr + y.f * x.dr, x.f * y.dm + y.f * x.dm};
}
constexpr Jet operator+(Jet x, double c) {
  return chain(x.f + c, 1, x);
}
constexpr Jet operator+(double c, Jet x) {
  return chain(c + x.f, 1, x);
}
constexpr Jet operator-(Jet x, double c) {
  return chain(x.f - c, 1, x);
}
constexpr Jet operator-(double c, Jet x) {
  return chain(c - x.f, -1, x);
}
constexpr Jet operator-(Jet x) {
  return chain(-x.f, -1, x);
}
constexpr Jet operator*(Jet x, double c) {
  return chain(x.f * c, c, x);
}
constexpr Jet operator*(double c, Jet x) {
  return chain(c * x.f, c, x);
}
constexpr Jet operator/(Jet x, double c) {
  return x * (1 / c);
}
constexpr Jet operator/(double c, Jet x) {
  const double inverse = 1 / x.f;
  return c * chain(inverse, -inverse * inverse, x);
}
constexpr Jet operator/(Jet x, Jet y) {
  return x * (1 / y);
}

}  // namespace reprise::gpu::geodesic_kernels
