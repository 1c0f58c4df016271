#pragma once

#include "harness/core/workload/parameter_set.hpp"
#include "harness/workloads/common/images.hpp"
#include "harness/workloads/xray/soundness.hpp"

namespace reprise::harness::xray_adapter {

inline constexpr ParameterRange any_length{1e-12, max_length};

enum class Mode { attenuation, gradient, refraction };

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  using MoreMeshes = std::array<std::string, xray::max_parts - 1>;

  Mode mode = choice(&mode, "mode",
                     {{"attenuation", Mode::attenuation},
                      {"gradient", Mode::gradient},
                      {"refraction", Mode::refraction}},
                     "What is computed");
  std::string mesh =
      file(&mesh, "mesh", "An STL, OBJ or PLY file, or triangles as .npy. Unset: a torus");
  std::int64_t triangles =
      number(&triangles, "triangles", "1024", {36, 1e8}, "Of the torus: 4 times a square");
  bool centre =
      flag(&centre, "centre", "false", "Moves all meshes, so that the first is about the origin");
  std::string motion =
      file(&motion, "motion", "Key poses: [mesh], view, a shift, and a rotation vector");

  std::string geometry = choice(&geometry, "geometry",
                                {"cone", "cone_vec", "parallel3d", "parallel3d_vec"}, "ASTRA's");
  std::string vectors =
      file(&vectors, "vectors", "For a _vec geometry: a text or .npy table, 12 numbers a view");
  int rows = number(&rows, "rows", "256", {1, 16384}, "Of the detector");
  int cols = number(&cols, "cols", "256", {1, 16384}, "Of the detector");
  std::int64_t views =
      number(&views, "views", "8", {1, 1 << 20}, "Evenly spaced, from the angle 0");
  double arc = number(&arc, "arc", "360", {-1e6, 1e6}, "The degrees that the views share out");
  std::string angles = file(&angles, "angles", "A table of angles, in place of views and arc");
  std::string angle_unit =
      choice(&angle_unit, "angle_unit", {"rad", "deg"},
             "Of angles and motion, where the table states none. Unset: rad, if they can be",
             {.usual = unset});
  double sod = number(&sod, "sod", unset, any_length,
                      "From the source to the origin. Unset: 10 times the scene's radius");
  double odd = number(&odd, "odd", unset, {0, max_length},
                      "From the origin to the detector. Unset: sod; in a parallel beam 0");
  double pixel_width = number(&pixel_width, "pixel_width", unset, any_length,
                              "Unset: so that the scene fits the detector");
  double pixel_height =
      number(&pixel_height, "pixel_height", unset, any_length, "Unset: pixel_width");
  bool is_cylinder = choice(&is_cylinder, "detector", {{"flat", false}, {"cylinder", true}},
                            "A cylinder is bent along its rows");
  double radius = number(&radius, "radius", unset, any_length,
                         "Of a cylinder. Unset: its distance from the source");

  std::string rays = text(&rays, "rays", "1", "For each pixel: 3 is 3 x 3, and 16x1 is 16 across");
  std::optional<double> spot = number(&spot, "spot", unset, any_length,
                                      "The focal spot's width at half its height. Unset: a point");
  bool spot_is_disc = choice(&spot_is_disc, "spot_shape", {{"gaussian", false}, {"disc", true}},
                             "Of the focal spot");
  int spot_samples = number(&spot_samples, "spot_samples", "32", {2, 4096},
                            "Points in the focal spot, for each ray");

  std::string mu =
      text(&mu, "mu", "1", "Each mesh's attenuation, per unit of length", {.is_list = true});
  std::string material =
      text(&material, "material", unset,
           "In place of mu, for each mesh: a formula, a table, or vacuum", {.is_list = true});
  std::string density =
      text(&density, "density", unset,
           "Each material's, in g/cm^3. Unset: xraylib's; for a table, 1", {.is_list = true});
  std::string length_unit = choice(&length_unit, "unit", {"mm", "cm", "m", "um", "inch"},
                                   "Of all lengths, for materials and for files that state a unit");
  double energy = number(&energy, "energy", "30", {0.1, 1e5}, "Of the photons, in keV");
  std::string spectrum =
      file(&spectrum, "spectrum", "A table of energies in keV, and counts of photons");
  bool integrates = choice(&integrates, "response", {{"counting", false}, {"integrating", true}},
                           "Of the detector, to a spectrum");

  std::string volume =
      file(&volume, "volume", "Voxels of attenuation as (z, y, x), centred on the origin");
  double voxel =
      number(&voxel, "voxel", "1", any_length, "The side of a voxel, unless the file gives it");
  std::string volume_material = text(&volume_material, "volume_material", unset,
                                     "Makes the voxels densities of this material");

  std::string measured =
      file(&measured, "measured", "For a gradient, the projections to match. Unset: zeros");

  std::string delta =
      text(&delta, "delta", unset,
           "1 less each mesh's refractive index at `energy`. Unset: xraylib's", {.is_list = true});
  bool is_bilinear = choice(&is_bilinear, "scoring", {{"nearest", false}, {"bilinear", true}},
                            "The pixels that a refracted ray adds to");
  int max_hits =
      number(&max_hits, "max_hits", "1000", {1, 1e5}, "A refracted ray is dropped after so many");
  std::optional<double> aperture = number(&aperture, "aperture", unset, {1e-6, 1},
                                          "Edge illumination: the sample mask's open share");
  double mask_shift =
      number(&mask_shift, "mask_shift", "0", {-1, 1}, "Of the sample mask, in pixels");
  double opening =
      number(&opening, "opening", "1", {1e-6, 1}, "The detector mask's open share of each column");

  ImageParams image{request()};
  MoreMeshes more_meshes = numbered_meshes(&more_meshes);

 private:
  MoreMeshes numbered_meshes(MoreMeshes* members) {
    MoreMeshes paths;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      paths[i] = file(members->data() + i, ("mesh" + std::to_string(i + 2)).c_str(),
                      i == 0 ? "Another material, beside or inside the others" : "The same");
    }
    return paths;
  }
};

}  // namespace reprise::harness::xray_adapter
