#include "reference/xray/mixing.hpp"

#include <utility>

namespace reprise::xray {
namespace {

double exponent(const Line& line, const Path& shortest, const Path& longest) {
  double sum = line.volume_mu * shortest.voxels;
  for (int part = 0; part < max_parts; ++part)
    sum += line.mu[part] * (line.mu[part] < 0 ? longest : shortest).chords[part];
  return sum;
}

}  // namespace

// The sum is kept relative to its largest term, or a thick object would make it 0.
double mix(const Scan& scan, std::span<const Path> shortest, std::span<const Path> longest) {
  if (shortest.size() == 1 && scan.spectrum.size() == 1)
    return exponent(scan.spectrum[0], shortest[0], longest[0]);
  double least = infinity;
  double sum = 0;
  double open_beam = 0;
  for (std::size_t ray = 0; ray < shortest.size(); ++ray) {
    for (const Line& line : scan.spectrum) {
      const double p = exponent(line, shortest[ray], longest[ray]);
      if (p < least) sum *= std::exp(p - std::exchange(least, p));
      sum += p == least ? line.weight : line.weight * std::exp(least - p);
      open_beam += line.weight;
    }
  }
  return least - std::log(sum / open_beam);
}

std::array<double, max_parts> slopes_of(const Scan& scan, const Path& path, double p) {
  if (scan.samples.size() == 1 && scan.spectrum.size() == 1) return scan.spectrum[0].mu;
  std::array<double, max_parts> slopes{};
  for (const Line& line : scan.spectrum) {
    const double share = line.weight * std::exp(p - exponent(line, path, path)) /
                         static_cast<double>(scan.samples.size());
    for (int part = 0; part < max_parts; ++part) slopes[part] += share * line.mu[part];
  }
  return slopes;
}

}  // namespace reprise::xray
