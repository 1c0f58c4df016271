// TEBD on the CPU. T is double or std::complex<double>.
#pragma once

#include "reference/tebd/state.hpp"

namespace reprise::reference {

// Applies their gates to the bonds that start at a site of this parity, in all sets, and truncates.
template <class T>
void update_layer(const tebd::Chain<T>& chain, const T* gates, int parity);

// Contracts the whole chain, as imaginary time spoils the canonical form. Writes each site's spin.
template <class T>
tebd::Reading measure_chain(const tebd::Chain<T>& chain, const T* terms, std::int64_t set,
                            tebd::Spin* spins);

// At the middle cut, likewise. A reading's comes from the stored Schmidt values, which in imaginary
// time are off by order dt.
template <class T>
double middle_entropy(const tebd::Chain<T>& chain, std::int64_t set);

}  // namespace reprise::reference
