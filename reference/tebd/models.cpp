#include "reference/tebd/models.hpp"

#include <cmath>

#include "reference/support/lapack.hpp"

namespace reprise::tebd {
namespace {

using Complex = std::complex<double>;

auto as_matrix(const Term& h) {
  const auto side = std::lround(std::sqrt(h.size()));
  return Eigen::Map<const RowMajorMatrix<Complex>>(h.data(), side, side);
}

Term ising_term(double first_field, double second_field) {
  const double a = -first_field;
  const double b = -second_field;
  return {-1, b, a, 0, /**/ b, 1, 0, a, /**/ a, 0, 1, b, /**/ 0, a, b, -1};
}

}  // namespace

Term exchange_term(double j, double jz) {
  const double z = jz / 4;
  return {z, 0, 0, 0, /**/ 0, -z, j / 2, 0, /**/ 0, j / 2, -z, 0, /**/ 0, 0, 0, z};
}

void add_field(Term& h, int d, bool second, double hx, double hz) {
  const int side = d * d;
  for (int st = 0; st < side; ++st) {
    const int s = second ? st % d : st / d;
    h[st * side + st] -= hz * sz_of(s, d);
    if (s + 1 == d) continue;
    const int lowered = st + (second ? 1 : d);
    h[st * side + lowered] -= hx * raising_to(s, d) / 2;
    h[lowered * side + st] -= hx * raising_to(s, d) / 2;
  }
}

Terms xxz_terms(double jz) {
  const Term term = exchange_term(1, jz);
  return {term, term, term};
}

Terms ising_terms(double g, int sites) {
  return {ising_term(g, sites == 2 ? g : g / 2), ising_term(g / 2, g / 2), ising_term(g / 2, g)};
}

Term gate(const Term& h, Complex z) {
  const RowMajorMatrix<Complex> result = lapack::exponential(as_matrix(h), -z);
  return {result.data(), result.data() + result.size()};
}

double strength(const Term& h) {
  return as_matrix(h).cwiseAbs().rowwise().sum().maxCoeff();
}

}  // namespace reprise::tebd
