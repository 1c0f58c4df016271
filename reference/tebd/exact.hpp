// Oracles for open chains. None of them uses a matrix product state.
#pragma once

#include <span>
#include <vector>

#include "reference/tebd/models.hpp"
#include "reference/tebd/schedule.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::tebd {

// By the Bethe ansatz, for an even number of sites.
double heisenberg_ground_energy(int sites);

// By free fermions.
double ising_ground_energy(int sites, double g);
// With a field for each site, and a coupling for each bond.
double ising_ground_energy(std::span<const double> fields, std::span<const double> couplings);

// The same Trotter circuit, without truncation, on all d^sites amplitudes. `start` holds each
// site's d amplitudes in turn. `noise` is added to every amplitude at the start, to see whether
// imaginary time would amplify rounding errors.
Reading evolve_state_vector(const Terms& terms, std::span<const double> start, int sites,
                            std::span<const Stage> stages, bool real_time, double noise = 0);
// The same from any state, whose index has site 0 as its slowest digit.
Reading evolve_state_vector(const Terms& terms, std::span<const std::complex<double>> amplitudes,
                            int sites, std::span<const Stage> stages, bool real_time,
                            double noise = 0);

// The same circuit for the XX chain from the Neel state in real time, by free fermions.
Reading evolve_free_fermions(int sites, std::span<const Stage> stages);

}  // namespace reprise::tebd
