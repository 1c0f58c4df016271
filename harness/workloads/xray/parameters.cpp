#include "harness/workloads/common/images.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::xray_adapter {
namespace {

constexpr double max_side = 16384;
constexpr double least_length = 1e-12;

Parameter typed(ParameterType type, std::string name, std::string default_value, std::string help) {
  return {.name = std::move(name),
          .type = type,
          .default_value = std::move(default_value),
          .help = std::move(help)};
}

}  // namespace

std::vector<Parameter> parameters() {
  using enum ParameterType;
  const auto length = [](const char* name, const char* help) {
    return real_parameter(name, "", least_length, max_length, help);
  };
  Parameter angle_unit = choice_parameter(
      "angle_unit", {"rad", "deg"},
      "Of angles and motion, where the table states none. Unset: rad, if they can be");
  angle_unit.default_value.clear();
  std::vector<Parameter> all{
      choice_parameter("mode", {"attenuation", "gradient", "refraction"}, "What is computed"),
      typed(file, "mesh", "", "An STL, OBJ or PLY file, or triangles as .npy. Unset: a torus"),
      integer_parameter("triangles", "1024", 36, 1e8, "Of the torus: 4 times a square"),
      typed(boolean, "centre", "false", "Moves all meshes, so that the first is about the origin"),
      typed(file, "motion", "", "Key poses: [mesh], view, a shift, and a rotation vector"),

      choice_parameter("geometry", {"cone", "cone_vec", "parallel3d", "parallel3d_vec"}, "ASTRA's"),
      typed(file, "vectors", "", "For a _vec geometry: a text or .npy table, 12 numbers a view"),
      integer_parameter("rows", "256", 1, max_side, "Of the detector"),
      integer_parameter("cols", "256", 1, max_side, "Of the detector"),
      integer_parameter("views", "8", 1, 1 << 20, "Evenly spaced, from the angle 0"),
      real_parameter("arc", "360", -1e6, 1e6, "The degrees that the views share out"),
      typed(file, "angles", "", "A table of angles, in place of views and arc"),
      angle_unit,
      length("sod", "From the source to the origin. Unset: 10 times the scene's radius"),
      real_parameter("odd", "", 0, max_length,
                     "From the origin to the detector. Unset: sod; in a parallel beam 0"),
      length("pixel_width", "Unset: so that the scene fits the detector"),
      length("pixel_height", "Unset: pixel_width"),
      choice_parameter("detector", {"flat", "cylinder"}, "A cylinder is bent along its rows"),
      length("radius", "Of a cylinder. Unset: its distance from the source"),

      typed(text, "rays", "1", "For each pixel: 3 is 3 x 3, and 16x1 is 16 across"),
      length("spot", "The focal spot's width at half its height. Unset: a point"),
      choice_parameter("spot_shape", {"gaussian", "disc"}, "Of the focal spot"),
      integer_parameter("spot_samples", "32", 2, 4096, "Points in the focal spot, for each ray"),

      typed(text, "mu", "1", "Each mesh's attenuation, per unit of length"),
      typed(text, "material", "", "In place of mu, for each mesh: a formula, a table, or vacuum"),
      typed(text, "density", "", "Each material's, in g/cm^3. Unset: xraylib's; for a table, 1"),
      choice_parameter("unit", {"mm", "cm", "m", "um", "inch"},
                       "Of all lengths, for materials and for files that state a unit"),
      real_parameter("energy", "30", 0.1, 1e5, "Of the photons, in keV"),
      typed(file, "spectrum", "", "A table of energies in keV, and counts of photons"),
      choice_parameter("response", {"counting", "integrating"}, "Of the detector, to a spectrum"),

      typed(file, "volume", "", "Voxels of attenuation as (z, y, x), centred on the origin"),
      real_parameter("voxel", "1", least_length, max_length,
                     "The side of a voxel, unless the file gives it"),
      typed(text, "volume_material", "", "Makes the voxels densities of this material"),

      typed(file, "measured", "", "For a gradient, the projections to match. Unset: zeros"),

      typed(text, "delta", "", "1 less each mesh's refractive index at `energy`. Unset: xraylib's"),
      choice_parameter("scoring", {"nearest", "bilinear"},
                       "The pixels that a refracted ray adds to"),
      integer_parameter("max_hits", "1000", 1, 1e5, "A refracted ray is dropped after so many"),
      real_parameter("aperture", "", 1e-6, 1, "Edge illumination: the sample mask's open share"),
      real_parameter("mask_shift", "0", -1, 1, "Of the sample mask, in pixels"),
      real_parameter("opening", "1", 1e-6, 1, "The detector mask's open share of each column")};
  add_image_parameters(all);
  for (int number = 2; number <= xray::max_parts; ++number) {
    all.push_back(
        typed(file, "mesh" + std::to_string(number), "",
              number == 2 ? "Another material, beside or inside the others" : "The same"));
  }
  return all;
}

}  // namespace reprise::harness::xray_adapter
