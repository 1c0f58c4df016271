#include "harness/workloads/common/images.hpp"
#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {

std::vector<Parameter> parameters() {
  const auto text = [](const std::string& name, const char* unit, const char* help) {
    return Parameter{.name = name, .unit = unit, .help = help};
  };
  const auto unset = [](Parameter parameter, const char* unit = "") {
    parameter.default_value.clear();
    parameter.unit = unit;
    return parameter;
  };
  std::vector<Parameter> declared{
      choice_parameter("mode", {"transient", "conductivity"},
                       "Temperature against time, or the effective conductivity"),
      file_parameter("volume",
                     "A scan or a picture, a raw file, or a folder of slices, as (z, y, x)"),
      text("threshold", "",
           "Grey values at which the next phase starts. Unset: the values are labels"),
      text("dims", "",
           "Voxels along x, y and z, or x and y, of a raw file or a sample. Unset: 32,32,32"),
      unset(choice_parameter("dtype", {"u8", "u16", "i16", "u32", "i32", "f32"},
                             "Of a raw file, little-endian. Unset: u8")),
      unset(choice_parameter("sample",
                             {"composite", "uniform", "laminate", "checkerboard", "sphere"},
                             "In place of a volume. Unset: composite, of overlapping spheres")),
      real_parameter("fraction", "0.3", 0, 0.99, "A sample's share of the second phase"),
      text("conductivity", "W/(m K)", "Of each phase. 0 is a pore. Unset: 1,10 for a sample"),
      text("capacity", "J/(m^3 K)", "Density times specific heat, of each phase. Unset: 1"),
      file_parameter("materials",
                     "A table in place of those two lists. It may give k at several temperatures"),
      unset(choice_parameter("boundary", {"periodic", "mirror"},
                             "Of the faces that are not set. Unset: periodic for the conductivity, "
                             "and mirror, which insulates, for a transient"))};
  for (const char* name : face_names) {
    declared.push_back(
        text(name, "",
             name == face_names[0]
                 ? "insulated, periodic, fixed:T, flux:Q (inwards, W/m^2) or convective:H:T"
                 : "As x_low"));
  }
  declared.insert(
      declared.end(),
      {text("initial", "K",
            "The temperature, or each phase's. Unset: 0, and with no face set x_low is fixed:1"),
       file_parameter("initial_field", "Each voxel's temperature, in the volume's shape"),
       unset(real_parameter("voxel", "", 1e-12, 1e6, "A voxel's edge. Unset: the file's, or 1"),
             "m"),
       unset(real_parameter("time", "", 1e-30, 1e30, "How long a transient lasts").also("duration"),
             "s"),
       integer_parameter(
           "steps", "", 1, heat::max_steps,
           "Attempts by each walker. Unset: 2000 in a transient, else by the contrast"),
       integer_parameter("walkers", "", 1, 0x1p32 - 1, "Unset: 2^18 in a transient, else 4096"),
       integer_parameter("frames", "", 1, 10000, "Temperature fields, evenly spaced. Unset: 4"),
       integer_parameter("bin", "", 1, 1 << 24,
                         "Voxels along a field's cell. Unset: for 64 walkers a cell"),
       integer_parameter("refresh", "", 1, 1e9,
                         "Steps between updates of a k that depends on temperature"),
       choice_parameter("finite_volume", {"auto", "always", "never"},
                        "The noise-free check. auto runs it if it takes only seconds"),
       real_parameter(
           "margin", "", 1e-12, 1,
           "A run that could hide this relative bias in k is inconclusive. Unset: none is")});
  add_image_parameters(declared);
  return declared;
}

}  // namespace reprise::harness::heat_adapter
