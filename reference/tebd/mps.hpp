// One chain in canonical form, without padding. T is double or std::complex<double>.
#pragma once

#include <vector>

#include "reference/support/dense.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::reference {

template <class T>
struct Mps {
  // B[., s, .] at [site][s], with the sum over s of B B^H = 1.
  std::vector<std::vector<Matrix<T>>> sites;
  std::vector<Vector<double>> schmidt;  // Left of each site, and right of the last.
};

// Of the product of these finite (sites, chi, d, chi) tensors, in any gauge and with any norm.
// Throws std::invalid_argument if that is zero.
template <class T>
Mps<T> canonical_form(const T* tensors, const tebd::ChainShape& shape);

}  // namespace reprise::reference
