// The result of multicanonical sampling: the density of states, and the thermodynamics from it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "reference/muca/sampling.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::muca {

// Errors come from a jackknife over the blocks, so they need a production run.
struct Density {
  lattice::Lattice lattice;
  Rows blocks;  // The production run's histograms, or else the last iteration's as one block.
  std::vector<float> ln_weights;

  // For each level, normalised to 2^N states.
  std::vector<double> ln_g() const;
  std::vector<Estimate> ln_g_with_errors() const;
  // At each beta: ln Z, the energy and the specific heat, for one site.
  std::vector<std::array<Estimate, 3>> thermodynamics(std::span<const double> betas) const;
};

// Throws std::invalid_argument if the run did not converge.
Density density_of(const Settings& settings, const Result& result);

}  // namespace reprise::muca
