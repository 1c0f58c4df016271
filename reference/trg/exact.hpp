// Exact values of ln Z for one site.
#pragma once

#include <optional>

#include "reference/trg/models.hpp"

namespace reprise::trg {

// Of the Ising model, or the q-state Potts model.
double critical_temperature(const Model& model);

// The infinite Ising lattice at zero field (Onsager, Phys. Rev. 65, 117, 1944).
double onsager_log_z(double beta);

struct Exact {
  const char* source;
  double log_z;
  double finite_size;  // By how much the torus may differ from it.
};

// For the torus of side 2^(iterations + 1), where Kaufman, Onsager or Baxter solved the model.
std::optional<Exact> exact_log_z(const Model& model, int iterations);

}  // namespace reprise::trg
