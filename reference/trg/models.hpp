// Spin models as weights. In the basis of a model's characters, each has a tensor of the form
// sqrt(a_l a_r a_u a_d) F[l + u - r - d], so a few hundred numbers describe D^4 entries.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace reprise::trg {

struct Weights {
  std::vector<double> bond;
  std::vector<double> site;  // F of the plain tensor, and then of each order parameter.
  double log_scale = 0;      // Taken out of the tensor so that nothing overflows. Add it to ln Z/V.
};

struct Model {
  enum class Kind { ising, potts, gxy };

  Kind kind = Kind::ising;
  int q = 2;
  double delta = 1;
  double temperature = 1;
  double field = 0;
  double nematic_field = 0;  // On cos 2t.

  // Generalized XY keeps the harmonics from -bond/2 to bond/2.
  std::int64_t leg(std::int64_t bond) const;
  // The magnetization, and for generalized XY also <cos 2t>.
  int orders() const { return kind == Kind::gxy ? 2 : 1; }
  // Where no field picks a direction, the symmetry fixes this order's mean on any finite lattice.
  std::optional<double> order_by_symmetry(int order) const;
  // Whether the tensor is zero unless `sectors` divides l + u - r - d.
  bool conserves(int sectors) const;

  Weights weights(std::int64_t bond) const;
};

}  // namespace reprise::trg
