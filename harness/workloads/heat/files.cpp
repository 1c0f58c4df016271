// What --save writes beside the arrays.
#include <fmt/format.h>

#include "formats/vtk.hpp"
#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using std::int64_t;

// Across the middle of an axis. Black, red, yellow and white run through the range.
std::string middle_slice(const heat::Box& grid, int normal, const std::array<double, 3>& stretch,
                         const std::optional<heat::Range>& shown,
                         const std::function<double(int64_t)>& value_at) {
  constexpr Rgb no_value{96, 112, 144};
  const int across = normal == 0 ? 1 : 0;
  const int down = normal == 2 ? 1 : 2;
  const auto at = [&](int64_t row, int64_t column) {
    return value_at(grid.sides[normal] / 2 * grid.stride(normal) + row * grid.stride(down) +
                    column * grid.stride(across));
  };
  heat::Range range = shown.value_or(heat::Range());
  for (int64_t i = 0; !shown && i < grid.voxels() / grid.sides[normal]; ++i) {
    if (const double value = at(i / grid.sides[across], i % grid.sides[across]); !std::isnan(value))
      range.include(value);
  }
  const double aspect = stretch[down] / stretch[across];
  return paint_png(grid.sides[down], grid.sides[across], aspect, [&](int64_t row, int64_t column) {
    const double value = at(row, column);
    if (std::isnan(value)) return no_value;
    const double level = range.span() > 0 ? 3 * (value - range.low) / range.span() : 0;
    const auto channel = [&](int i) {
      return static_cast<std::uint8_t>(255 * std::clamp(level - i, 0.0, 1.0));
    };
    return Rgb{channel(0), channel(1), channel(2)};
  });
}

class Frames {
 public:
  Frames(const Setup& setup, const Arrays& outputs) : setup_(setup), outputs_(outputs) {
    for (const float value : temperatures(outputs)) {
      if (!std::isnan(value)) range_.include(value);
    }
  }

  std::string slice(int64_t frame, int normal) const {
    const float* values = temperatures(outputs_).data() + frame * grid_.voxels();
    return middle_slice(grid_, normal, {1, 1, 1}, range_,
                        [=](int64_t cell) { return values[cell]; });
  }

  std::string vtk(int64_t frame) const {
    const auto cells = [&](const Array& all) {
      const ArraySpec spec{all.spec().dtype, {grid_.voxels()}};
      return ArrayView{spec, all.data() + frame * spec.bytes()};
    };
    return vtk_of(fmt::format("Temperature at {:.9g} s", experiment_.time_of(frame)),
                  experiment_.cell_edges(), {"temperature", cells(temperatures.in(outputs_))},
                  {"walkers", cells(counts.in(outputs_))});
  }

  // The mean temperature of all cells, and of those along each face.
  std::string history() const {
    const int faces = 2 * box_.dimensions;
    std::string table =
        fmt::format("time,mean,{}\n", fmt::join(std::span(face_names).first(faces), ","));
    for (int64_t i = 0; i < setup_.frames; ++i) {
      const heat::Frame frame = setup_.frame_in(outputs_, i);
      std::vector<double> row{experiment_.time_of(i), heat::mean_temperature(frame)};
      for (int axis = 0; axis < box_.dimensions; ++axis) {
        const auto layers = heat::layer_temperatures(frame, experiment_.cells(), axis);
        row.insert(row.end(), {layers.front(), layers.back()});
      }
      table += lattice_adapter::csv_line(row);
    }
    return table;
  }

 private:
  const Setup& setup_;
  const Arrays& outputs_;
  const heat::Experiment& experiment_ = setup_.experiment;
  const heat::Box& box_ = experiment_.box();
  heat::Box grid_{.sides = experiment_.cells().sides};
  heat::Range range_;
};

std::string displacement_table(const heat::Experiment& experiment, const heat::Paths& paths) {
  const int dimensions = experiment.box().dimensions;
  const std::vector<double> means = heat::mean_squares(paths, dimensions);
  std::string table = dimensions == 2 ? "step,x2,y2\n" : "step,x2,y2,z2\n";
  for (int64_t window = 0; window < heat::windows; ++window) {
    std::vector<double> row{static_cast<double>((window + 1) * experiment.frame_steps)};
    std::copy_n(means.begin() + window * dimensions, dimensions, std::back_inserter(row));
    table += lattice_adapter::csv_line(row);
  }
  return table;
}

// A viewer's vectors have three components.
std::string vtk_of_field(const heat::Medium& medium, const heat::Fields& fields, int64_t index) {
  const heat::Box& box = medium.box;
  std::array<std::vector<double>, 3> edges;
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i <= (axis < box.dimensions ? box.sides[axis] : 0); ++i)
      edges[axis].push_back(i * medium.edges[axis]);
  }
  const Array temperature({DType::f32, {box.voxels()}});
  std::ranges::copy(fields.temperature[index], temperature.values<float>().begin());
  std::vector<float> flux(fields.flux.size() > 0 ? 3 * box.voxels() : 0);
  for (int64_t voxel = 0; voxel < std::ssize(flux) / 3; ++voxel)
    std::copy_n(&fields.flux[index][voxel * box.dimensions], box.dimensions, &flux[3 * voxel]);
  return vtk_of(fmt::format("A gradient of -1 K/m along {}", axis_names[medium.axes[index]]), edges,
                {"temperature", temperature.view()},
                {"flux", {{DType::f32, {std::ssize(flux)}}, flux.data()}});
}

}  // namespace

Problem::Files files_of_fields(const Solve& solve, const Arrays& outputs) {
  const heat::Box& box = solve.medium.box;
  const heat::Fields fields = solve.fields_in(outputs);
  Problem::Files files;
  for (int64_t i = 0; i < std::ssize(solve.medium.axes); ++i) {
    const int axis = solve.medium.axes[i];
    files[fmt::format("temperature_{}.vtk", axis_names[axis])] =
        vtk_of_field(solve.medium, fields, i);
    const auto add_slices = [&](const char* name, const std::function<double(int64_t)>& value_at) {
      for (int normal = box.dimensions == 2 ? 2 : 0; normal < 3; ++normal) {
        files[fmt::format("slices/{}_{}_slice_{}.png", name, axis_names[axis],
                          axis_names[normal])] =
            middle_slice(box, normal, solve.body.stretch, std::nullopt, value_at);
      }
    };
    add_slices("temperature", [&](int64_t voxel) { return fields.temperature[i][voxel]; });
    if (!solve.has_flux) continue;
    add_slices("flux", [&](int64_t voxel) {
      const float* flux = &fields.flux[i][voxel * box.dimensions];
      return std::hypot(flux[0], flux[1], box.dimensions == 3 ? flux[2] : 0);
    });
  }
  return files;
}

Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs) {
  if (!setup.is_transient)
    return {{"displacement.csv", displacement_table(setup.experiment, paths_of(inputs, outputs))}};
  const Frames frames(setup, outputs);
  Problem::Files files{{"history.csv", frames.history()},
                       {"temperature.vtk", frames.vtk(setup.frames - 1)}};
  for (int normal = setup.experiment.box().dimensions == 2 ? 2 : 0; normal < 3; ++normal)
    files[fmt::format("slice_{}.png", axis_names[normal])] = frames.slice(setup.frames - 1, normal);
  for (int64_t frame = 0; setup.frames > 1 && frame < setup.frames; ++frame) {
    files[fmt::format("frames/slice_z_{:04}.png", frame)] = frames.slice(frame, 2);
    files[fmt::format("frames/temperature_{:04}.vtk", frame)] = frames.vtk(frame);
  }
  return files;
}

}  // namespace reprise::harness::heat_adapter
