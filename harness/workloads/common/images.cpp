#include "harness/workloads/common/images.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {

void ImageParams::refuse(const char* needed) const {
  const auto refuse_one = [&](const auto& member) {
    if (has(member)) throw InputError(fmt::format("{} needs {}", key_of(member), needed));
  };
  refuse_one(channel);
  refuse_one(frame);
  refuse_one(variable);
  refuse_one(cubic);
}

ImageFile ImageParams::open(const std::string& path, const std::function<ArraySpec()>& raw) const {
  return open_image(
      path,
      {.can_choose = true, .channel = channel, .frame = frame, .variable = variable, .raw = raw});
}

std::optional<double> ImageParams::voxel_metres(const ImageFile& image, int axes,
                                                const std::string& path) const {
  constexpr double cube_tolerance = 0.01;
  if (cubic) return std::nullopt;
  std::vector<double> edges(image.spacing.edges.begin(), image.spacing.edges.begin() + axes);
  std::erase_if(edges, [](double edge) { return !(edge > 0 && edge < 1e30); });
  if (edges.empty()) return std::nullopt;
  if (std::ranges::max(edges) > std::ranges::min(edges) * (1 + cube_tolerance)) {
    throw InputError(
        fmt::format("'{}' has a spacing of {:g}; resample it to cubic voxels or, if the file is "
                    "wrong, set cubic=true",
                    path, fmt::join(edges, " x ")));
  }
  if (!image.spacing.unit) return std::nullopt;
  const double metres = image.spacing.unit->in(PhysicalUnit(), edges[0]);
  return metres >= 1e-12 && metres <= 1e6 ? std::optional(metres) : std::nullopt;
}

}  // namespace reprise::harness
