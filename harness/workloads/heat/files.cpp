#include <fmt/format.h>

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/heat/judge.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using std::int64_t;

constexpr Rgb no_walkers{96, 112, 144};

std::string big_endian(const Array& values) {
  const Array copy = values.clone();
  if (std::endian::native != std::endian::big) swap_bytes(copy);
  return std::string(copy.bytes()) + '\n';
}

class Frames {
 public:
  Frames(const Setup& setup, const Arrays& outputs) : setup_(setup), outputs_(outputs) {
    for (const float value : outputs.at("temperature").values<float>()) {
      if (!std::isnan(value)) range_.include(value);
    }
  }

  // Across the middle of an axis. Black, red, yellow and white run from the coldest to the hottest.
  std::string slice(int64_t frame, int normal) const {
    const int across = normal == 0 ? 1 : 0;
    const int down = normal == 2 ? 1 : 2;
    const float* middle = outputs_.at("temperature").values<float>().data() +
                          frame * grid_.voxels() + grid_.sides[normal] / 2 * grid_.stride(normal);
    return paint_png(grid_.sides[down], grid_.sides[across], 1, [&](int64_t row, int64_t column) {
      const float value = middle[row * grid_.stride(down) + column * grid_.stride(across)];
      if (std::isnan(value)) return no_walkers;
      const double level = range_.span() > 0 ? 3 * (value - range_.low) / range_.span() : 0;
      const auto channel = [&](int i) {
        return static_cast<std::uint8_t>(255 * std::clamp(level - i, 0.0, 1.0));
      };
      return Rgb{channel(0), channel(1), channel(2)};
    });
  }

  // VTK's legacy format, as a rectilinear grid because the last cells may be smaller.
  std::string vtk(int64_t frame) const {
    const heat::Box& box = setup_.box();
    std::array<std::vector<double>, 3> edges;
    for (int axis = 0; axis < 3; ++axis) {
      for (int64_t i = 0; i <= (axis < box.dimensions ? grid_.sides[axis] : 0); ++i)
        edges[axis].push_back(
            static_cast<double>(std::min<int64_t>(i * setup_.bin, box.sides[axis])) *
            setup_.conduction.voxel);
    }
    std::string file = fmt::format(
        "# vtk DataFile Version 3.0\nTemperature at {:.9g} s\nBINARY\nDATASET "
        "RECTILINEAR_GRID\nDIMENSIONS {} {} {}\n",
        time(frame), edges[0].size(), edges[1].size(), edges[2].size());
    for (int axis = 0; axis < 3; ++axis) {
      file += fmt::format("{}_COORDINATES {} double\n", "XYZ"[axis], edges[axis].size());
      file += big_endian(Array::of<double>({std::ssize(edges[axis])}, edges[axis]));
    }
    const auto cells = [&](const char* name) {
      const Array& all = outputs_.at(name);
      const ArraySpec spec{all.spec().dtype, {grid_.voxels()}};
      return big_endian(Array::copy_of({spec, all.data() + frame * spec.bytes()}));
    };
    file += fmt::format("CELL_DATA {}\nSCALARS temperature float\nLOOKUP_TABLE default\n",
                        grid_.voxels()) +
            cells("temperature");
    return file + fmt::format("FIELD others 1\nwalkers 1 {} unsigned_int\n", grid_.voxels()) +
           cells("counts");
  }

  // The mean temperature of all cells, and of those along each face.
  std::string history() const {
    const int faces = 2 * setup_.box().dimensions;
    std::string table =
        fmt::format("time,mean,{}\n", fmt::join(std::span(face_names).first(faces), ","));
    for (int64_t frame = 0; frame < setup_.frames; ++frame) {
      std::vector<double> row{time(frame), mean_temperature(setup_, outputs_, frame)};
      for (int face = 0; face < faces; ++face) {
        const int side = grid_.sides[face / 2];
        row.push_back(mean_temperature(setup_, outputs_, frame, [&](int64_t cell) {
          return cell / grid_.stride(face / 2) % side == face % 2 * (side - 1);
        }));
      }
      table += lattice_adapter::csv_line(row);
    }
    return table;
  }

 private:
  double time(int64_t frame) const {
    return static_cast<double>((frame + 1) * setup_.frame_steps) * setup_.time_step();
  }

  const Setup& setup_;
  const Arrays& outputs_;
  heat::Box grid_{.sides = setup_.cells().sides};
  Range range_;
};

std::string displacement_table(const Setup& setup, const Array& means) {
  const int dimensions = setup.box().dimensions;
  std::string table = dimensions == 2 ? "step,x2,y2\n" : "step,x2,y2,z2\n";
  for (int64_t window = 0; window < windows; ++window) {
    std::vector<double> row{static_cast<double>((window + 1) * setup.frame_steps)};
    std::ranges::copy(means.values<double>().subspan(window * dimensions, dimensions),
                      std::back_inserter(row));
    table += lattice_adapter::csv_line(row);
  }
  return table;
}

}  // namespace

std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& inputs,
                                            const Arrays& outputs) {
  if (!setup.is_transient)
    return {{"displacement.csv", displacement_table(setup, mean_squares(setup, inputs, outputs))}};
  const Frames frames(setup, outputs);
  std::map<std::string, std::string> files{{"history.csv", frames.history()},
                                           {"temperature.vtk", frames.vtk(setup.frames - 1)}};
  for (int normal = setup.box().dimensions == 2 ? 2 : 0; normal < 3; ++normal)
    files[fmt::format("slice_{}.png", axis_names[normal])] = frames.slice(setup.frames - 1, normal);
  for (int64_t frame = 0; setup.frames > 1 && frame < setup.frames; ++frame) {
    files[fmt::format("frames/slice_z_{:04}.png", frame)] = frames.slice(frame, 2);
    files[fmt::format("frames/temperature_{:04}.vtk", frame)] = frames.vtk(frame);
  }
  return files;
}

}  // namespace reprise::harness::heat_adapter
