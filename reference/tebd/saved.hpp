// A state from elsewhere, such as the end of an earlier evolution, made fit to start from.
#pragma once

#include <complex>
#include <vector>

#include "reference/tebd/state.hpp"

namespace reprise::tebd {

// Its arrays are laid out as a Chain's or a Square's.
struct SavedState {
  // Both take finite numbers, and throw std::invalid_argument with what is wrong with them.
  // A chain is the product of its tensors, in any gauge. It is made canonical and normalised.
  static SavedState of_chain(const ChainShape& shape, std::vector<std::complex<double>> tensors);
  static SavedState of_square(const SquareShape& shape, std::vector<std::complex<double>> tensors,
                              std::vector<double> weights);

  // All d^sites of a chain. Site 0 is the slowest digit of the index.
  std::vector<std::complex<double>> amplitudes(std::int64_t set) const;

  std::int64_t sets = 1;
  int lx = 2;
  int ly = 1;
  int d = 2;
  int chi = 1;     // With the padding.
  int widest = 1;  // The largest bond dimension without it.
  bool is_complex = false;
  std::vector<std::complex<double>> tensors;
  std::vector<double> weights;
};

}  // namespace reprise::tebd
