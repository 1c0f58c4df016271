#include "reference/svd/families.hpp"

#include <cmath>

#include "reference/support/lapack.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/svd/view.hpp"

namespace reprise::svd {
namespace {

// W is double or std::complex<double>, whose parts are consecutive draws.
template <class W>
class Draws {
 public:
  Draws(std::uint64_t seed, std::int64_t matrix)
      : stream_(seed), first_(static_cast<std::uint64_t>(matrix) << 34) {}

  W uniform(std::uint64_t k) const {
    return element(k, [&](std::uint64_t draw) { return stream_.signed_uniform(draw); });
  }
  W normal(std::uint64_t k) const {
    return element(k, [&](std::uint64_t draw) { return stream_.normal(draw); });
  }

 private:
  template <class Draw>
  W element(std::uint64_t k, const Draw& draw) const {
    if constexpr (is_complex_v<W>) {
      return {draw(first_ + 2 * k), draw(first_ + 2 * k + 1)};
    } else {
      return draw(first_ + k);
    }
  }

  SplitMix stream_;
  std::uint64_t first_;
};

// `place` runs from 0 for the largest value to 1 for the smallest; `chance` is uniform on [0, 1).
double prescribed_value(const Recipe& recipe, double place, double chance) {
  const double smallest = 1 / recipe.condition;
  switch (recipe.family) {
    case Family::arith: return 1 - place * (1 - smallest);
    case Family::geo: return std::pow(smallest, place);
    case Family::cluster0: return place == 0 ? 1 : smallest;
    case Family::cluster1: return place < 1 ? 1 : smallest;
    default: return std::pow(smallest, chance);
  }
}

template <class W>
Matrix<W> with_spectrum(const Recipe& recipe, const Draws<W>& draws, int rows, int columns) {
  const int k = std::min(rows, columns);
  std::uint64_t next = 0;
  const auto basis = [&](int length) {
    Matrix<W> gaussian(length, k);
    for (W& element : gaussian.reshaped()) element = draws.normal(next++);
    return lapack::orthonormal_basis(gaussian);
  };
  Matrix<W> left = basis(rows);
  const Matrix<W> right = basis(columns);
  for (int j = 0; j < k; ++j) {
    const double chance = (std::real(draws.uniform(2 * next + j)) + 1) / 2;
    left.col(j) *= prescribed_value(recipe, j / std::max(1.0, k - 1.0), chance);
  }
  return left * right.adjoint();
}

template <class W>
W element(const Recipe& recipe, const Draws<W>& draws, int i, int j, int rows, int columns) {
  const auto position = [&](int column) { return i + static_cast<std::uint64_t>(column) * rows; };
  switch (recipe.family) {
    case Family::random: return draws.uniform(position(j));
    case Family::normal: return draws.normal(position(j));
    case Family::ones: return 1;
    case Family::identity: return i == j ? 1 : 0;
    case Family::jordan: return j == i + 1 ? 1 : 0;
    case Family::column_graded:
      return draws.uniform(position(j)) * std::ldexp(1.0, -recipe.grading * (7 * j % columns));
    case Family::repeated_columns: return draws.uniform(position(j % recipe.rank));
    case Family::hilbert: return 1.0 / (i + j + 1);
    case Family::unit_upper_minus_ones: return i == j ? 1 : i < j ? -1 : 0;
    case Family::bidiagonal_ones: return j == i || j == i + 1 ? 1 : 0;
    default: return 0;
  }
}

template <class W>
Matrix<W> build(const Recipe& recipe, std::int64_t matrix, int rows, int columns) {
  const Draws<W> draws(recipe.seed, matrix);
  if (recipe.family >= Family::arith && recipe.family <= Family::logrand) {
    return with_spectrum(recipe, draws, rows, columns);
  }
  Matrix<W> a(rows, columns);
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < rows; ++i) a(i, j) = element(recipe, draws, i, j, rows, columns);
  }
  return a;
}

}  // namespace

template <class T>
void generate(const Recipe& recipe, const Matrices<T>& out, std::int64_t matrix, int rows,
              int columns) {
  using W = std::conditional_t<is_complex_v<T>, std::complex<double>, double>;
  const Matrix<W> a = build<W>(recipe, matrix, rows, columns) * std::ldexp(1.0, recipe.scale);
  view(out, matrix, rows, columns) = a.template cast<T>();
}

#define REPRISE_INSTANTIATE(T) \
  template void generate(const Recipe&, const Matrices<T>&, std::int64_t, int, int);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::svd
