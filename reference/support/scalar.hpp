// What code written once for real and complex numbers needs to know of them.
#pragma once

#include <complex>
#include <limits>
#include <type_traits>

namespace reprise {

template <class T>
struct RealOf {
  using Type = T;
};
template <class T>
struct RealOf<std::complex<T>> {
  using Type = T;
};

template <class T>
using Real = typename RealOf<T>::Type;

template <class T>
inline constexpr bool is_complex_v = !std::is_same_v<T, Real<T>>;

template <class T>
inline constexpr Real<T> unit_roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;

}  // namespace reprise

// For explicit instantiations.
#define REPRISE_FOR_EACH_SCALAR(MACRO) \
  MACRO(float) MACRO(double) MACRO(std::complex<float>) MACRO(std::complex<double>)
