#include "reference/xray/probe.hpp"

namespace reprise::xray {

Probe::Paths Probe::paths(const Pixel& pixel, double col_shift, double row_shift) const {
  Paths paths;
  for (const Sample& sample : scan_.samples) {
    const Ray ray =
        Shot(scan_, pixel.view, sample).ray(pixel.col + col_shift, pixel.row + row_shift);
    Path& path = paths.rays.emplace_back();
    path.voxels = integrate_volume(scan_.volume, inputs_.voxels, ray);
    for (int part = 0; part < std::ssize(parts_); ++part) {
      const double chord = tracer_.chord(part, ray.seen_from(scan_.pose(pixel.view, part)));
      paths.leaks = paths.leaks || std::isnan(chord);
      path.chords[part] = std::isnan(chord) ? 0 : chord;
    }
  }
  return paths;
}

// The GPU rounds each crossing's depth to FP32, and then to 2^-24 of the part's diameter.
void Probe::widen_by_crossings(const Pixel& pixel, std::span<Path> shortest,
                               std::span<Path> longest) const {
  for (std::size_t i = 0; i < shortest.size(); ++i) {
    const Ray ray = Shot(scan_, pixel.view, scan_.samples[i]).ray(pixel.col, pixel.row);
    for (int part = 0; part < std::ssize(parts_); ++part) {
      const double rounding = 0x1p-23 * parts_[part].box.diameter();
      tracer_.cross(part, ray.seen_from(scan_.pose(pixel.view, part)), ray.end,
                    [&](const auto& /*crossing*/) {
                      shortest[i].chords[part] -= rounding;
                      longest[i].chords[part] += rounding;
                    });
    }
  }
}

double Probe::distance(const Pixel& pixel, double shift, double value, bool leaks) const {
  std::vector<Path> shortest = paths(pixel).rays;
  std::vector<Path> longest = shortest;
  bool is_possible = false;
  for (const double col_shift : {-shift, 0.0, shift}) {
    for (const double row_shift : {-shift, 0.0, shift}) {
      const Paths moved = paths(pixel, col_shift, row_shift);
      is_possible = is_possible || moved.leaks == leaks;
      for (std::size_t ray = 0; ray < shortest.size(); ++ray) {
        for (int part = 0; part < std::ssize(parts_); ++part) {
          const double chord = moved.rays[ray].chords[part];
          shortest[ray].chords[part] = std::min(shortest[ray].chords[part], chord);
          longest[ray].chords[part] = std::max(longest[ray].chords[part], chord);
        }
      }
    }
  }
  widen_by_crossings(pixel, shortest, longest);
  if (!is_possible || std::isnan(value)) return infinity;
  return std::max(
      {0.0, mix(scan_, shortest, longest) - value, value - mix(scan_, longest, shortest)});
}

}  // namespace reprise::xray
