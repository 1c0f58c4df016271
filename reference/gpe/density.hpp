// A density's projections and sections.
#pragma once

#include "reference/gpe/model.hpp"

namespace reprise::gpe {

// On some of a model's axes. The others have one point, as a frozen axis has.
struct Density {
  Model grid;
  std::vector<double> values;
};

// `axis` indexes model.axes. A section is through the centre.
Density integrated(std::span<const double> density, const Model& model, int axis);
Density section(std::span<const double> density, const Model& model, int axis);

}  // namespace reprise::gpe
