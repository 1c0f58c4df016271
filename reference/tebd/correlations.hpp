// Two-point correlations of a chain, on the host. T is double or std::complex<double>.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "reference/tebd/state.hpp"

namespace reprise::tebd {

// Of the spin (d - 1) / 2.
enum class Component { x, y, z, raising, lowering };

// A and B.
struct OperatorPair {
  Component first = Component::z;
  Component second = Component::z;
};

// Both are (sets, sites, sites). On the diagonal, A B acts on one site.
struct Correlations {
  std::vector<std::complex<double>> plain;      // <A_i B_j>
  std::vector<std::complex<double>> connected;  // Less <A_i> <B_j>.
};

// For each pair, in O(sites^2 d chi^3). The state may have any gauge and norm. One that is zero or
// not finite gives NaN.
template <class T>
std::vector<Correlations> correlations_of(const Chain<T>& chain,
                                          std::span<const OperatorPair> pairs);

}  // namespace reprise::tebd
