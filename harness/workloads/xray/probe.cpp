#include "harness/workloads/xray/probe.hpp"

namespace reprise::harness::xray_adapter {

Probe::Paths Probe::paths(const Pixel& pixel, double col_shift, double row_shift) const {
  const xray::Scan& scan = setup_.scan;
  Paths paths;
  for (const xray::Sample& sample : scan.samples) {
    const xray::Ray ray =
        reference::Shot(scan, pixel.view, sample).ray(pixel.col + col_shift, pixel.row + row_shift);
    reference::Path& path = paths.rays.emplace_back();
    path.voxels = reference::integrate_volume(scan.volume, inputs_.voxels, ray);
    for (int part = 0; part < setup_.parts(); ++part) {
      const double chord = tracer_.chord(part, ray.seen_from(scan.pose(pixel.view, part)));
      paths.leaks = paths.leaks || std::isnan(chord);
      path.chords[part] = std::isnan(chord) ? 0 : chord;
    }
  }
  return paths;
}

// The GPU rounds each crossing's depth to FP32, and then to 2^-24 of the part's diameter.
void Probe::widen_by_crossings(const Pixel& pixel, std::span<reference::Path> shortest,
                               std::span<reference::Path> longest) const {
  const xray::Scan& scan = setup_.scan;
  for (std::size_t i = 0; i < shortest.size(); ++i) {
    const xray::Ray ray =
        reference::Shot(scan, pixel.view, scan.samples[i]).ray(pixel.col, pixel.row);
    for (int part = 0; part < setup_.parts(); ++part) {
      const double rounding = 0x1p-23 * setup_.scene.parts[part].box.diameter();
      tracer_.cross(part, ray.seen_from(scan.pose(pixel.view, part)), ray.end,
                    [&](const auto& /*crossing*/) {
                      shortest[i].chords[part] -= rounding;
                      longest[i].chords[part] += rounding;
                    });
    }
  }
}

double Probe::distance(const Pixel& pixel, double shift, double value, bool leaks) const {
  std::vector<reference::Path> shortest = paths(pixel).rays;
  std::vector<reference::Path> longest = shortest;
  bool is_possible = false;
  for (const double col_shift : {-shift, 0.0, shift}) {
    for (const double row_shift : {-shift, 0.0, shift}) {
      const Paths moved = paths(pixel, col_shift, row_shift);
      is_possible = is_possible || moved.leaks == leaks;
      for (std::size_t ray = 0; ray < shortest.size(); ++ray) {
        for (int part = 0; part < setup_.parts(); ++part) {
          const double chord = moved.rays[ray].chords[part];
          shortest[ray].chords[part] = std::min(shortest[ray].chords[part], chord);
          longest[ray].chords[part] = std::max(longest[ray].chords[part], chord);
        }
      }
    }
  }
  widen_by_crossings(pixel, shortest, longest);
  if (!is_possible || std::isnan(value)) return xray::infinity;
  return std::max({0.0, reference::mix(setup_.scan, shortest, longest) - value,
                   value - reference::mix(setup_.scan, longest, shortest)});
}

}  // namespace reprise::harness::xray_adapter
