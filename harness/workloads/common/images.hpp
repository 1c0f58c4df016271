// The parameters of a workload that reads a scan or a picture. The functions throw InputError.
#pragma once

#include "formats/images/image_file.hpp"
#include "harness/core/workload/parameters.hpp"

namespace reprise::harness {

// channel, frame, variable and cubic.
void add_image_parameters(std::vector<Parameter>& declared);
// For a case without the image, which `needed` names.
void refuse_image_parameters(const Parameters& parameters, const char* needed);

// The file that the parameter `name` gives.
ImageFile open_chosen_image(const Parameters& parameters, const char* name,
                            const std::function<ArraySpec()>& raw = nullptr);

// A voxel's edge, if the file gives it with a unit. The first `axes` of x, y and z must have the
// same spacing.
std::optional<double> voxel_metres(const ImageFile& file, int axes, const Parameters& parameters,
                                   const char* name);

}  // namespace reprise::harness
