// Bond terms and their gates, as row-major d^2 x d^2 matrices. State 0 of a site is spin up.
#pragma once

#include <array>
#include <complex>
#include <vector>

namespace reprise::tebd {

using Term = std::vector<std::complex<double>>;
// For the first bond of a chain, the inner ones and the last.
using Terms = std::array<Term, 3>;

// Sx Sx + Sy Sy + jz Sz Sz, with S = sigma / 2.
Terms xxz_terms(double jz);

// -Z Z - g X with Pauli matrices. Each site's field is shared among its bonds.
Terms ising_terms(double g, int sites);

// exp(-z h): z is dt in imaginary time, and i dt in real time.
Term gate(const Term& h, std::complex<double> z);

// The largest row sum, which bounds the eigenvalues.
double strength(const Term& h);

}  // namespace reprise::tebd
