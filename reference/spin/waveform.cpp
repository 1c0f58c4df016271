#include "reference/spin/waveform.hpp"

#include <algorithm>
#include <limits>

namespace reprise::spin {

std::vector<Piece> pieces_of(std::span<const double> times, std::span<const double> values,
                             Interpolation interpolation, bool holds_ends) {
  const std::size_t last = times.size() - 1;
  const auto secant = [&](std::size_t i) {
    return (values[i + 1] - values[i]) / (times[i + 1] - times[i]);
  };
  const auto slope = [&](std::size_t i) {
    return (secant(i == 0 ? 0 : i - 1) + secant(std::min(i, last - 1))) / 2;
  };
  // A run that ends on the last sample may pass it by a rounding.
  const double margin = 1e-15 * (std::abs(times[0]) + std::abs(times[last]));

  std::vector<Piece> pieces{
      {std::numeric_limits<double>::lowest() / 2, {holds_ends ? values[0] : 0}},
      {times[0] - margin, {values[0]}}};
  for (std::size_t i = 0; i < last; ++i) {
    const double width = times[i + 1] - times[i];
    if (interpolation == Interpolation::cubic) {
      pieces.push_back({times[i],
                        {values[i], slope(i), (3 * secant(i) - 2 * slope(i) - slope(i + 1)) / width,
                         (slope(i) + slope(i + 1) - 2 * secant(i)) / width / width}});
    } else {
      pieces.push_back(
          {times[i], {values[i], interpolation == Interpolation::hold ? 0 : secant(i)}});
    }
  }
  pieces.push_back({times[last], {values[last]}});
  pieces.push_back({times[last] + margin, {holds_ends ? values[last] : 0}});
  return pieces;
}

}  // namespace reprise::spin
