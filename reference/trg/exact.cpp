#include "reference/trg/exact.hpp"

#include <boost/math/constants/constants.hpp>
#include <boost/math/quadrature/tanh_sinh.hpp>

#include <cmath>
#include <numbers>

#include "reference/lattice/exact.hpp"

namespace reprise::trg {
namespace {

using std::numbers::pi;

// Kaufman's sum has a term for each column.
constexpr double max_kaufman_side = 1 << 14;

// The critical three-state Potts model (Baxter, J. Phys. C 6, L445, 1973).
double baxter_log_z() {
  const double root = std::numbers::sqrt3;
  return std::log(2 * root) + std::log(2 + root) / 3 +
         4 * boost::math::double_constants::catalan / (3 * pi);
}

}  // namespace

double critical_temperature(const Model& model) {
  return (model.kind == Model::Kind::ising ? 2 : 1) / std::log1p(std::sqrt(model.q));
}

double onsager_log_z(double beta) {
  const double k = std::min(1.0, 2 * std::tanh(2 * beta) / std::cosh(2 * beta));
  const auto integrand = [k](double x) {
    return std::log((1 + std::sqrt((1 - k * std::sin(x)) * (1 + k * std::sin(x)))) / 2);
  };
  return std::log(2 * std::cosh(2 * beta)) +
         boost::math::quadrature::tanh_sinh<double>().integrate(integrand, 0.0, pi / 2, 1e-14) / pi;
}

std::optional<Exact> exact_log_z(const Model& model, int iterations) {
  if (model.field != 0) return std::nullopt;
  const double side = std::ldexp(2, iterations);
  // The torus adds the logarithm of a universal number, which is below 2q, to ln Z.
  const double finite_size = std::log(2 * model.q) / (side * side);
  const double beta = 1 / model.temperature;
  if (model.kind == Model::Kind::ising) {
    if (side > max_kaufman_side) return Exact{"Onsager", onsager_log_z(beta), finite_size};
    const auto whole = static_cast<int>(side);
    return Exact{"Kaufman", lattice::exact_ising({2, whole, whole, 1}, beta).ln_z, 0};
  }
  const bool critical = std::abs(model.temperature - critical_temperature(model)) < 1e-14;
  if (model.kind == Model::Kind::potts && model.q == 3 && critical)
    return Exact{"Baxter", baxter_log_z(), finite_size};
  return std::nullopt;
}

}  // namespace reprise::trg
