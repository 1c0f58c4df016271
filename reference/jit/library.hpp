// The part of the language that is written in the language.
#pragma once

namespace reprise::jit {

// A call with a dual argument goes to dual_NAME, which gets each argument's value and slope.
// Otherwise one with a complex argument goes to complex_NAME, which gets both parts of each.
inline constexpr const char* library_text = R"(
  pi = 3.141592653589793;
  greater(x, y) = y < x;
  greater_equal(x, y) = y <= x;
  not_equal(x, y) = !(x == y);
  ceil(x) = 0 - floor(-x);
  round(x) = rint(x);
  sign(x) = (x > 0) - (x < 0);
  heaviside(x) = x >= 0 ? 1 : 0;
  clamp(x, low, high) = min(max(x, low), high);
  sinc(x) = x == 0 ? 1 : sin(x)/x;
  sech(x) = 1/cosh(x);
  where(condition, x, y) = condition ? x : y;
  conj(z) = complex(real(z), -imag(z));
  arg(z) = atan2(imag(z), real(z));

  complex_negate(a, b) = complex(-a, -b);
  complex_add(a, b, c, d) = complex(a + c, b + d);
  complex_subtract(a, b, c, d) = complex(a - c, b - d);
  complex_multiply(a, b, c, d) = complex(a*c - b*d, a*d + b*c);
  complex_divide_by_real(a, b, c, d) = complex(a/c, b/c);
  scaled_quotient(a, b, c, d, p, q) = complex(a*p + b*q, b*p - a*q)/(c*p + d*q);
  complex_divide(a, b, c, d) =
      scaled_quotient(a, b, c, d, c/max(abs(c), abs(d)), d/max(abs(c), abs(d)));
  complex_equal(a, b, c, d) = a == c && b == d;
  complex_select(condition, unused, a, b, c, d) = complex(condition ? a : c, condition ? b : d);
  complex_real(a, b) = a;
  complex_imag(a, b) = b;
  complex_abs(a, b) = hypot(a, b);
  complex_exp(a, b) = exp(a)*complex(cos(b), sin(b));
  complex_log(a, b) = complex(log(hypot(a, b)), atan2(b, a));
  complex_pow(a, b, c, d) = a == 0 && b == 0 && c > 0 ? 0 : exp(complex(c, d)*log(complex(a, b)));
  root_from(a, b, larger) = larger == 0 ? 0
      : a >= 0 ? complex(larger, b/(2*larger))
      : complex(abs(b)/(2*larger), b < 0 ? -larger : larger);
  complex_sqrt(a, b) = root_from(a, b, sqrt(hypot(a, b)/2 + abs(a)/2));
  complex_sin(a, b) = complex(sin(a)*cosh(b), cos(a)*sinh(b));
  complex_cos(a, b) = complex(cos(a)*cosh(b), -sin(a)*sinh(b));
  complex_sinh(a, b) = complex(sinh(a)*cos(b), cosh(a)*sin(b));
  complex_cosh(a, b) = complex(cosh(a)*cos(b), sinh(a)*sin(b));
  complex_tan(a, b) = complex(tan(a), tanh(b))/complex(1, -tan(a)*tanh(b));
  complex_tanh(a, b) = complex(tanh(a), tan(b))/complex(1, tanh(a)*tan(b));

  dual_value(x, dx) = x;
  dual_slope(x, dx) = dx;
  dual_negate(x, dx) = dual(-x, -dx);
  dual_add(x, dx, y, dy) = dual(x + y, dx + dy);
  dual_subtract(x, dx, y, dy) = dual(x - y, dx - dy);
  dual_multiply(x, dx, y, dy) = dual(x*y, dx*y + x*dy);
  dual_divide(x, dx, y, dy) = dual(x/y, (dx - x/y*dy)/y);
  dual_mod(x, dx, y, dy) = dual(x % y, dx - floor(x/y)*dy);
  dual_pow(x, dx, y, dy) = dual(x^y, y*x^(y - 1)*dx + x^y*(log(x)*dy));
  dual_less(x, dx, y, dy) = x < y;
  dual_less_equal(x, dx, y, dy) = x <= y;
  dual_equal(x, dx, y, dy) = x == y;
  dual_select(condition, unused, x, dx, y, dy) = dual(condition ? x : y, condition ? dx : dy);
  dual_min(x, dx, y, dy) = dual(min(x, y), y < x ? dy : dx);
  dual_max(x, dx, y, dy) = dual(max(x, y), y > x ? dy : dx);
  dual_complex(a, da, b, db) = dual(complex(a, b), complex(da, db));
  dual_real(z, dz) = dual(real(z), real(dz));
  dual_imag(z, dz) = dual(imag(z), imag(dz));
  dual_abs(z, dz) = dual(abs(z), z == 0 ? 0 : real(conj(z)/abs(z)*dz));
  dual_floor(x, dx) = floor(x);
  dual_rint(x, dx) = rint(x);
  dual_sqrt(x, dx) = dual(sqrt(x), dx/(2*sqrt(x)));
  dual_exp(x, dx) = dual(exp(x), exp(x)*dx);
  dual_expm1(x, dx) = dual(expm1(x), exp(x)*dx);
  dual_log(x, dx) = dual(log(x), dx/x);
  dual_log1p(x, dx) = dual(log1p(x), dx/(1 + x));
  dual_log2(x, dx) = dual(log2(x), dx/(x*log(2)));
  dual_log10(x, dx) = dual(log10(x), dx/(x*log(10)));
  dual_sin(x, dx) = dual(sin(x), cos(x)*dx);
  dual_cos(x, dx) = dual(cos(x), -sin(x)*dx);
  dual_tan(x, dx) = dual(tan(x), (1 + tan(x)^2)*dx);
  dual_asin(x, dx) = dual(asin(x), dx/sqrt(1 - x^2));
  dual_acos(x, dx) = dual(acos(x), -dx/sqrt(1 - x^2));
  dual_atan(x, dx) = dual(atan(x), dx/(1 + x^2));
  dual_sinh(x, dx) = dual(sinh(x), cosh(x)*dx);
  dual_cosh(x, dx) = dual(cosh(x), sinh(x)*dx);
  dual_tanh(x, dx) = dual(tanh(x), dx/cosh(x)^2);
  dual_erf(x, dx) = dual(erf(x), 2/sqrt(pi)*exp(-x^2)*dx);
  dual_atan2(y, dy, x, dx) = dual(atan2(y, x), (x*dy - y*dx)/(x^2 + y^2));
  dual_hypot(x, dx, y, dy) = dual(hypot(x, y), (x*dx + y*dy)/hypot(x, y));
  0
)";

}  // namespace reprise::jit
