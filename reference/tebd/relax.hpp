// Lowers a chain's energy by two-site DMRG, on the host. Imaginary time needs 1 / gap to tell two
// low states apart, and this does not. T is double or std::complex<double>.
#pragma once

#include "reference/tebd/state.hpp"

namespace reprise::tebd {

struct Relaxed {
  Reading reading;
  double last_fall = 0;  // Of the energy, in the last sweep.
  double overlap = 1;    // Its modulus, with the state before.
};

// Replaces one set's finite state, in any gauge. It sweeps there and back until the energy falls by
// less than `tolerance`, and eight times at most.
template <class T>
Relaxed relax(const Chain<T>& chain, const T* terms, std::int64_t set, double tolerance);

}  // namespace reprise::tebd
