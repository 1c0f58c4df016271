// A generated batch on the host, with room for its results and the checks that they must pass.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "reference/support/splitmix.hpp"
#include "reference/svd/families.hpp"
#include "reference/svd/measures.hpp"

namespace reprise::test {

template <class T>
struct SvdTrial {
  // In a ragged batch, what lies outside a matrix is NaN.
  SvdTrial(const svd::Shape& shape, const svd::Recipe& recipe, bool ragged = false)
      : shape(shape),
        a(shape.batch * shape.rows * shape.columns, NAN),
        u(shape.batch * shape.rows * shape.values(), NAN),
        v(shape.batch * shape.columns * shape.values(), NAN),
        s(shape.batch * shape.values(), NAN),
        sweeps(shape.batch, -9),
        label(std::string(svd::family_names.at(static_cast<int>(recipe.family))) + " " +
              std::to_string(shape.rows) + "x" + std::to_string(shape.columns) + ", " +
              std::to_string(sizeof(T)) + (is_complex_v<T> ? " bytes complex" : " bytes")) {
    for (std::int64_t i = 0; ragged && i < 2 * shape.batch; ++i) {
      sizes.push_back(1 + static_cast<int>(SplitMix(recipe.seed).bits(i) %
                                           (i % 2 == 0 ? shape.rows : shape.columns)));
    }
    for (std::int64_t matrix = 0; matrix < shape.batch; ++matrix) {
      const svd::Shape own = batch().shape_of(matrix);
      svd::generate(recipe, svd::row_major(a.data(), shape.rows, shape.columns), matrix, own.rows,
                    own.columns);
    }
  }

  // A is row-major and the vectors column-major, unlike in the harness.
  svd::Batch<T> batch() {
    return {shape,
            svd::row_major<const T>(a.data(), shape.rows, shape.columns),
            sizes.empty() ? nullptr : sizes.data(),
            s.data(),
            svd::column_major(u.empty() ? nullptr : u.data(), shape.rows, shape.values()),
            svd::column_major(v.empty() ? nullptr : v.data(), shape.columns, shape.values()),
            sweeps.data()};
  }

  void expect_correct(std::int64_t matrix) {
    SCOPED_TRACE(label + ", matrix " + std::to_string(matrix));
    const svd::Measures measures = svd::measure(batch(), matrix);
    const std::vector<double> values(&s[matrix * shape.values()],
                                     s.data() + (matrix + 1) * shape.values());
    EXPECT_GT(sweeps[matrix], 0);
    EXPECT_TRUE(measures.well_formed);
    EXPECT_LE(measures.residual / unit_roundoff<T>, svd::pass_mark);
    EXPECT_LE(measures.u_orthogonality / unit_roundoff<T>, svd::pass_mark);
    EXPECT_LE(measures.v_orthogonality / unit_roundoff<T>, svd::pass_mark);
    EXPECT_LE(svd::value_error(values, svd::oracle_values(batch(), matrix)) / unit_roundoff<T>,
              svd::pass_mark);
  }

  void expect_correct() {
    for (std::int64_t matrix = 0; matrix < shape.batch; ++matrix) expect_correct(matrix);
  }

  svd::Shape shape;
  std::vector<T> a;
  std::vector<T> u;
  std::vector<T> v;
  std::vector<Real<T>> s;
  std::vector<std::int32_t> sweeps;
  std::vector<std::int32_t> sizes;
  std::string label;
};

template <class Action>
void for_each_scalar(const Action& action) {
  action(float{});
  action(double{});
  action(std::complex<float>{});
  action(std::complex<double>{});
}

// Every family, and then random matrices near underflow and overflow.
template <class T>
std::vector<svd::Recipe> hard_recipes() {
  constexpr bool single = sizeof(Real<T>) == 4;
  std::vector<svd::Recipe> recipes;
  recipes.reserve(svd::family_names.size() + 2);
  for (std::size_t family = 0; family < svd::family_names.size(); ++family) {
    recipes.push_back({.family = static_cast<svd::Family>(family),
                       .seed = family,
                       .condition = single ? 1e6 : 1e14});
  }
  for (const int sign : {-1, 1}) recipes.push_back({.scale = sign * (single ? 110 : 1000)});
  return recipes;
}

// Equal terms round the same way every time, which is the worst case for a sum.
template <class T>
SvdTrial<T> long_columns(int columns, int rows = 200000) {
  SvdTrial<T> trial({1, rows, columns}, {});
  std::ranges::fill(trial.a, static_cast<T>(0.1));
  return trial;
}

// Every third matrix has columns that fall to 1e-25 in FP32 or 1e-200 in FP64, and one that is
// zero.
template <class T>
SvdTrial<T> graded_trial(const svd::Shape& shape, bool ragged) {
  SvdTrial<T> trial(shape, {}, ragged);
  const double least = sizeof(Real<T>) == 4 ? 1e-25 : 1e-200;
  for (std::size_t i = 0; i < trial.a.size(); ++i) {
    const auto column = static_cast<double>(i % shape.columns);
    if (i / shape.columns / shape.rows % 3 == 0)
      trial.a[i] *= static_cast<Real<T>>(column == 2 ? 0 : std::pow(least, column / shape.columns));
  }
  return trial;
}

// Matrix 1 holds NaN, and matrix 3 has a singular value past the largest number.
inline SvdTrial<double> trial_with_faults(int side) {
  SvdTrial<double> trial({5, side, side}, {});
  trial.a[side * side + 2] = NAN;
  std::fill_n(&trial.a[3 * side * side], side * side, 1e308);
  return trial;
}

inline void expect_faults_named(SvdTrial<double>& trial) {
  EXPECT_EQ(trial.sweeps[1], svd::not_finite);
  EXPECT_EQ(trial.sweeps[3], svd::overflow);
  for (const int matrix : {0, 2, 4}) trial.expect_correct(matrix);
}

}  // namespace reprise::test
