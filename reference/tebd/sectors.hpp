// Bonds whose every index has a definite Sz, as Method::blocks needs them. T is double or
// std::complex<double>, and all arrays are on the host.
#pragma once

#include "reference/tebd/state.hpp"

namespace reprise::tebd {

// A dense SVD leaves rounding between the sectors, and mixes the vectors of equal Schmidt values.
// This rotates each bond to vectors of definite Sz, and makes the entries between sectors zero. A
// set is left as it is if that is so already, or if its total Sz is not definite to within
// rounding. Returns whether all sets are now sorted.
template <class T>
bool sort_into_sectors(const Chain<T>& chain);

}  // namespace reprise::tebd
