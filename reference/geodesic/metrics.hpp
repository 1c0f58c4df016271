#pragma once

#include <optional>
#include <variant>

#include "reference/geodesic/metrics/kerr.hpp"
#include "reference/geodesic/metrics/reissner_nordstrom.hpp"
#include "reference/geodesic/metrics/schwarzschild.hpp"

namespace reprise::geodesic {

// A new metric joins this list. Its name, its parameters and its kernels follow from that.
using Metric = std::variant<Schwarzschild, Kerr, ReissnerNordstrom>;

// Empty unless Kerr's separated equations apply.
inline std::optional<double> kerr_spin(const Metric& metric) {
  if (std::holds_alternative<Schwarzschild>(metric)) return 0;
  if (std::holds_alternative<Kerr>(metric)) return std::get<Kerr>(metric).spin;
  return std::nullopt;
}

}  // namespace reprise::geodesic
