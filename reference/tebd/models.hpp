// Bond terms and their gates, as row-major d^2 x d^2 matrices. State 0 of a site is spin up.
#pragma once

#include <cmath>
#include <complex>
#include <vector>

namespace reprise::tebd {

using Term = std::vector<std::complex<double>>;
// Three, for the first bond of a chain, the inner ones and the last; or more, one for each bond.
using Terms = std::vector<Term>;

// <s| Sz |s> and <s| S+ |s + 1>, for the spin (d - 1) / 2.
inline double sz_of(int s, int d) {
  return (d - 1) / 2.0 - s;
}
inline double raising_to(int s, int d) {
  return std::sqrt((s + 1) * (d - 1 - s));
}

// j (Sx Sx + Sy Sy) + jz Sz Sz, with S = sigma / 2.
Term exchange_term(double j, double jz);

// Adds -hx Sx - hz Sz of the bond's first site, or of its second.
void add_field(Term& h, int d, bool second, double hx, double hz);

// Sx Sx + Sy Sy + jz Sz Sz, with S = sigma / 2.
Terms xxz_terms(double jz);

// -Z Z - g X with Pauli matrices. Each site's field is shared among its bonds.
Terms ising_terms(double g, int sites);

// exp(-z h): z is dt in imaginary time, and i dt in real time.
Term gate(const Term& h, std::complex<double> z);

// The largest row sum, which bounds the eigenvalues.
double strength(const Term& h);

}  // namespace reprise::tebd
