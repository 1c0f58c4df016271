#include "harness/workloads/common/images.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

std::vector<double> stated_edges(const ImageFile& image, int axes) {
  std::vector<double> edges(image.spacing.edges.begin(), image.spacing.edges.begin() + axes);
  std::ranges::replace_if(edges, [](double edge) { return !(edge > 0 && edge < 1e30); }, 0);
  return edges;
}

}  // namespace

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

std::vector<double> ImageParams::uneven_spacing(const ImageFile& image, int axes) const {
  constexpr double cube_tolerance = 0.01;
  std::vector<double> edges = stated_edges(image, axes);
  const double longest = std::ranges::max(edges);
  const auto is_shorter = [=](double edge) {
    return edge > 0 && longest > edge * (1 + cube_tolerance);
  };
  if (cubic || std::ranges::none_of(edges, is_shorter)) edges.clear();
  return edges;
}

std::optional<double> ImageParams::voxel_metres(const ImageFile& image, int axes,
                                                const std::string& path) const {
  std::vector<double> edges = stated_edges(image, axes);
  std::erase(edges, 0);
  if (cubic || edges.empty()) return std::nullopt;
  if (!uneven_spacing(image, axes).empty()) {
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
