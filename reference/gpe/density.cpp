#include "reference/gpe/density.hpp"

#include <stdexcept>

namespace reprise::gpe {
namespace {

Density weighted(std::span<const double> density, const Model& model, int axis,
                 const std::vector<double>& weights) {
  if (std::ssize(density) != model.points())
    throw std::invalid_argument("a density needs a value for each point");
  Density lower{model};
  lower.grid.axes[axis].points = 1;
  lower.values.resize(lower.grid.points());
  const std::int64_t stride = model.stride(axis);
  const double* value = density.data();
  for (std::int64_t slab = 0; slab < std::ssize(lower.values); slab += stride) {
    for (const double weight : weights) {
      for (std::int64_t i = 0; i < stride; ++i) lower.values[slab + i] += weight * *value++;
    }
  }
  return lower;
}

}  // namespace

Density integrated(std::span<const double> density, const Model& model, int axis) {
  return weighted(density, model, axis, model.axes[axis].weights());
}

Density section(std::span<const double> density, const Model& model, int axis) {
  std::vector<double> weights(model.axes[axis].points);
  weights[model.axes[axis].centre()] = 1;
  return weighted(density, model, axis, weights);
}

}  // namespace reprise::gpe
