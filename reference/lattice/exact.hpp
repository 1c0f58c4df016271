// The exact solution of the Ising model on a finite torus (Kaufman, Phys. Rev. 76, 1232, 1949).
#pragma once

#include <vector>

#include "reference/lattice/spectrum.hpp"

namespace reprise::lattice {

// For any two-dimensional lattice, and beta from 0 to 100.
Thermodynamics exact_ising(const Lattice& lattice, double beta);
// Its ln_z alone, at a small part of the cost.
double exact_ln_z(const Lattice& lattice, double beta);

// For a square lattice of even side, from 4 up. The time grows as the side's fourth power, and is
// about a second at 64.
std::vector<double> exact_ln_g(const Lattice& lattice);

}  // namespace reprise::lattice
