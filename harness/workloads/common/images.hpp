// The parameters of a workload that reads a scan or a picture. The functions throw InputError.
#pragma once

#include "formats/images/image_file.hpp"
#include "harness/core/workload/parameter_set.hpp"

namespace reprise::harness {

struct ImageParams : ParameterSet {
  using ParameterSet::ParameterSet;

  // For a case without the image, which `needed` names.
  void refuse(const char* needed) const;
  ImageFile open(const std::string& path, const std::function<ArraySpec()>& raw = nullptr) const;
  // The spacing along the first `axes` of x, y and z, in the file's unit. Empty for cubes, and 0
  // where the file has none.
  std::vector<double> uneven_spacing(const ImageFile& image, int axes) const;
  // A voxel's edge, if the file gives it with a unit. The first `axes` of x, y and z must have the
  // same spacing.
  std::optional<double> voxel_metres(const ImageFile& image, int axes,
                                     const std::string& path) const;

  std::optional<std::int64_t> channel =
      number(&channel, "channel", unset, {0, 1e9}, "Of an image that has several, from 0");
  std::optional<std::int64_t> frame = number(&frame, "frame", unset, {0, 1e9},
                                             "The time point of an image that has several, from 0");
  std::string variable = text(&variable, "variable", unset,
                              "The image's name in an HDF5, NetCDF or .npz file that has several");
  bool cubic =
      flag(&cubic, "cubic", unset, "Takes the voxels as cubes, whatever spacing the image states");
};

}  // namespace reprise::harness
