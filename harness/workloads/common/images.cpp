#include "harness/workloads/common/images.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {

void add_image_parameters(std::vector<Parameter>& declared) {
  declared.insert(declared.end(),
                  {integer_parameter("channel", "", 0, 1e9, "Of an image that has several, from 0"),
                   integer_parameter("frame", "", 0, 1e9,
                                     "The time point of an image that has several, from 0"),
                   {.name = "variable",
                    .help = "The image's name in an HDF5, NetCDF or .npz file that has several"},
                   {.name = "cubic",
                    .type = ParameterType::boolean,
                    .help = "Takes the voxels as cubes, whatever spacing the image states"}});
}

void refuse_image_parameters(const Parameters& parameters, const char* needed) {
  for (const char* name : {"channel", "frame", "variable", "cubic"}) {
    if (parameters.has(name)) throw InputError(fmt::format("{} needs {}", name, needed));
  }
}

ImageFile open_chosen_image(const Parameters& parameters, const char* name,
                            const std::function<ArraySpec()>& raw) {
  const auto index = [&](const char* axis) {
    return parameters.has(axis) ? std::optional(parameters.integer(axis)) : std::nullopt;
  };
  return open_image(parameters.text(name),
                    {.can_choose = true,
                     .channel = index("channel"),
                     .frame = index("frame"),
                     .variable = parameters.has("variable") ? parameters.text("variable") : "",
                     .raw = raw});
}

std::optional<double> voxel_metres(const ImageFile& file, int axes, const Parameters& parameters,
                                   const char* name) {
  constexpr double cube_tolerance = 0.01;
  if (parameters.has("cubic") && parameters.boolean("cubic")) return std::nullopt;
  std::vector<double> edges(file.spacing.edges.begin(), file.spacing.edges.begin() + axes);
  std::erase_if(edges, [](double edge) { return !(edge > 0 && edge < 1e30); });
  if (edges.empty()) return std::nullopt;
  if (std::ranges::max(edges) > std::ranges::min(edges) * (1 + cube_tolerance)) {
    throw InputError(
        fmt::format("'{}' has a spacing of {:g}; resample it to cubic voxels or, if the file is "
                    "wrong, set cubic=true",
                    parameters.text(name), fmt::join(edges, " x ")));
  }
  if (!file.spacing.unit) return std::nullopt;
  const double metres = file.spacing.unit->in(PhysicalUnit(), edges[0]);
  return metres >= 1e-12 && metres <= 1e6 ? std::optional(metres) : std::nullopt;
}

}  // namespace reprise::harness
