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

Terms xxz_terms(double jz) {
  const double z = jz / 4;
  const Term term{z, 0, 0, 0, /**/ 0, -z, 0.5, 0, /**/ 0, 0.5, -z, 0, /**/ 0, 0, 0, z};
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
