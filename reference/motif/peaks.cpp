#include "reference/motif/peaks.hpp"

#include <cmath>
#include <numeric>

#include "reference/motif/background.hpp"

namespace reprise::motif {

std::vector<double> window_odds(std::span<const std::uint8_t> bases,
                                std::span<const std::int64_t> starts, const Background& background,
                                const SummitPrior& prior, const Sampling& sampling) {
  const std::int64_t size = std::ssize(bases);
  const std::vector<double> terms =
      background_terms(background, {bases.data(), 0, size}, 0, size + sampling.width);
  std::vector<double> odds(size);
  for (std::size_t peak = 0; peak + 1 < starts.size(); ++peak) {
    double total = 0;
    for (std::int64_t start = starts[peak]; start < starts[peak + 1]; ++start) {
      const double log_p = std::accumulate(&terms[start], &terms[start + sampling.width], 0.0);
      if (std::isnan(log_p)) continue;
      const double middle = static_cast<double>(start - starts[peak]) + (sampling.width - 1) / 2.0;
      const double bin =
          prior.summits.empty() ? 0 : std::round((middle - prior.summits[peak]) / prior.step);
      const double weight = std::pow(1 + bin * bin / 3, -2);
      total += weight * sampling.strands;
      odds[start] = weight * std::exp2(-log_p);
    }
    for (std::int64_t start = starts[peak]; total > 0 && start < starts[peak + 1]; ++start)
      odds[start] *= sampling.site_share / total;
  }
  return odds;
}

}  // namespace reprise::motif
