// What several temperatures, or several runs, say together.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/anneal/annealing.hpp"

namespace reprise::anneal {

// Multi-histogram reweighting. `histogram` counts the levels over all of the table's rows. The
// first pass takes the table's free energies, and each further one those of the pass before.
// Returns ln g, with -infinity at the levels that were never seen.
std::vector<double> reweight_histograms(const lattice::Lattice& lattice, const Table& table,
                                        std::span<const double> histogram, int passes);

// Each run's share of an average at that step: its estimate of Z, times the factor that makes up
// for its population's fluctuations.
std::vector<double> run_weights(const Settings& settings, std::span<const Table> runs,
                                std::size_t step);

// Its `replicas` are the sum over the runs.
Table weighted_average(const Settings& settings, std::span<const Table> runs);

// A family is the descendants of one first replica, and n its share of the population.
struct Families {
  std::int64_t count = 0;
  double mean_square_size = 0;  // rho_t = R sum n^2
  double entropic_size = 0;     // rho_s = R exp(sum n ln n)
};

// `founders` is each replica's first ancestor. Families lie side by side.
Families families_of(std::span<const std::int32_t> founders);

// The variance of a replica's energy over that of the population's mean.
double effective_size(std::span<const std::int32_t> levels);

}  // namespace reprise::anneal
