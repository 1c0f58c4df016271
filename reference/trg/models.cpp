#include "reference/trg/models.hpp"

#include <boost/math/special_functions/bessel.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "reference/trg/network.hpp"

namespace reprise::trg {
namespace {

// The Fourier coefficients of exp(x cos t + y cos 2t): the sum over m of I_(n-2m)(x) I_m(y).
class Harmonics {
 public:
  Harmonics(double x, double y) : first_(bessel_table(x)), second_(bessel_table(y)) {}

  double operator()(std::int64_t n) const {
    double sum = 0;
    for (std::int64_t m = 1 - std::ssize(second_); m < std::ssize(second_); ++m) {
      if (const std::int64_t order = std::abs(n - 2 * m); order < std::ssize(first_))
        sum += first_[order] * second_[std::abs(m)];
    }
    return sum;
  }

 private:
  // Up to an order whose square root is still far below rounding.
  static std::vector<double> bessel_table(double x) {
    std::vector<double> table;
    do {
      table.push_back(boost::math::cyl_bessel_i(static_cast<int>(table.size()), x));
    } while (std::abs(table.back()) > 1e-60 * table.front());
    return table;
  }

  std::vector<double> first_;
  std::vector<double> second_;
};

template <class Site>
void append_site(Weights& weights, const Site& site) {
  const std::int64_t reach = site_weight_count(std::ssize(weights.bond)) / 2;
  for (std::int64_t k = -reach; k <= reach; ++k) weights.site.push_back(site(k));
}

Weights ising_weights(double beta, double field) {
  Weights weights{.bond = {std::cosh(beta), std::sinh(beta)}};
  const double even = 2 * std::cosh(beta * field);
  const double odd = 2 * std::sinh(beta * field);
  append_site(weights, [&](std::int64_t k) { return k % 2 == 0 ? even : odd; });
  append_site(weights, [&](std::int64_t k) { return k % 2 == 0 ? odd : even; });
  return weights;
}

Weights potts_weights(int q, double beta, double field) {
  Weights weights{.bond = std::vector<double>(q, std::expm1(beta) / q)};
  weights.bond[0] += 1;
  append_site(weights,
              [&](std::int64_t k) { return (k % q == 0 ? q : 0) + std::expm1(beta * field); });
  append_site(weights, [&](std::int64_t /*k*/) { return std::exp(beta * field); });
  return weights;
}

Weights gxy_weights(const Model& model, std::int64_t leg) {
  const double beta = 1 / model.temperature;
  const Harmonics bond(beta * model.delta, beta * (1 - model.delta));
  const Harmonics site(beta * model.field, beta * model.nematic_field);
  Weights weights;
  for (std::int64_t n = 0; n < leg; ++n) weights.bond.push_back(bond(n - leg / 2));
  append_site(weights, site);
  for (const int order : {1, 2})
    append_site(weights, [&](std::int64_t k) { return (site(k - order) + site(k + order)) / 2; });
  return weights;
}

// Returns the logarithm of what it divided by.
double normalise(std::vector<double>& values) {
  const double largest = std::ranges::max(values);
  for (double& value : values) value /= largest;
  return std::log(largest);
}

}  // namespace

std::int64_t Model::leg(std::int64_t bond) const {
  return kind == Kind::gxy ? bond / 2 * 2 + 1 : q;
}

std::optional<double> Model::order_by_symmetry(int order) const {
  if (field != 0 || (order == 1 && nematic_field != 0)) return std::nullopt;
  return kind == Kind::potts ? 1.0 / q : 0.0;
}

bool Model::conserves(int sectors) const {
  if (field != 0) return sectors == 1;
  if (kind != Kind::gxy) return q % sectors == 0;
  return nematic_field == 0 || sectors <= 2;
}

Weights Model::weights(std::int64_t bond) const {
  Weights weights = kind == Kind::ising   ? ising_weights(1 / temperature, field)
                    : kind == Kind::potts ? potts_weights(q, 1 / temperature, field)
                                          : gxy_weights(*this, leg(bond));
  weights.log_scale = 2 * normalise(weights.bond) + normalise(weights.site);
  return weights;
}

}  // namespace reprise::trg
