#pragma once

#include <optional>
#include <variant>

#include "reference/geodesic/metrics/kerr.hpp"
#include "reference/geodesic/metrics/kerr_newman.hpp"
#include "reference/geodesic/metrics/reissner_nordstrom.hpp"
#include "reference/geodesic/metrics/schwarzschild.hpp"

namespace reprise::geodesic {

// A new metric joins this list. Its name, its parameters and its kernels follow from that.
using Metric = std::variant<Schwarzschild, Kerr, ReissnerNordstrom, KerrNewman>;

// The hole whose separated equations apply. Only a metric that a user adds has none.
inline std::optional<KerrNewman> as_kerr_newman(const Metric& metric) {
  if (std::holds_alternative<Schwarzschild>(metric)) return KerrNewman{0, 0};
  if (const auto* hole = std::get_if<Kerr>(&metric)) return KerrNewman{hole->spin, 0};
  if (const auto* hole = std::get_if<ReissnerNordstrom>(&metric))
    return KerrNewman{0, hole->charge};
  if (const auto* hole = std::get_if<KerrNewman>(&metric)) return *hole;
  return std::nullopt;
}

}  // namespace reprise::geodesic
