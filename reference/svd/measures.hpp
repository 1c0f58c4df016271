// How good a decomposition is. U and V are not unique, so only invariants are looked at.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/svd/batch.hpp"

namespace reprise::svd {

// The mark that each measure must meet, in units of the roundoff: that of LAPACK's own tests.
inline constexpr double pass_mark = 30;

// Worked out in FP64. Those that need vectors which the batch does not have are zero.
struct Measures {
  double residual = 0;         // |A - U S V^H|_1 / (n |A|_1)
  double u_orthogonality = 0;  // |I - U^H U|_1 / m
  double v_orthogonality = 0;  // |I - V^H V|_1 / n
  bool well_formed = true;     // s is descending and not negative, and all padding is zero.
};

template <class T>
Measures measure(const Batch<T>& batch, std::int64_t matrix);

// By LAPACK in FP64.
template <class T>
std::vector<double> oracle_values(const Batch<T>& batch, std::int64_t matrix);

// |s - expected|_F / (k |expected|_F)
double value_error(std::span<const double> s, std::span<const double> expected);

}  // namespace reprise::svd
