// The published programs' tables, densities and sections, and pictures of them.
#include <fmt/format.h>

#include <cmath>

#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;
using Files = std::map<std::string, std::string>;

constexpr std::array<const char*, rows> row_labels{"Initial", "After NSTP", "After NPAS",
                                                   "After NRUN"};

std::string heading_of(const Setup& setup) {
  const auto& [steps, held, last] = setup.schedule;
  std::string text = fmt::format(
      "# {} time, in steps of {:g}: NSTP = {}, NPAS = {}, NRUN = {}\n# G0 = {:.7g}, GDD0 = {:.8g}",
      setup.is_real_time ? "Real" : "Imaginary", setup.model.time_step, steps[0], steps[1],
      steps[2], held.contact, held.dipolar);
  if (setup.is_real_time)
    text += fmt::format("; in NRUN, {:.7g} and {:.8g}", last.contact, last.dipolar);
  for (const gpe::Axis& axis : setup.model.free_axes()) {
    text += fmt::format("\n# {}: {} points, spacing {:g}, trap frequency {:g}", axis.name,
                        axis.points, axis.spacing, axis.frequency);
  }
  return text + (setup.model.is_planar()
                     ? fmt::format("\n# {}: frozen, width {:g}\n", setup.model.axes[0].name,
                                   setup.model.frozen_width)
                     : fmt::format("\n# Cutoff {:g}\n", setup.model.cutoff));
}

void add_stage_tables(const Setup& setup, const Arrays& outputs, Files& files) {
  std::string stages =
      heading_of(setup) + fmt::format("{:<11}{:>9}{:>12}{:>12}{:>12}{:>12}", "# Stage", "norm",
                                      "mu", "energy", "rms_r", "n(0)");
  if (setup.is_real_time) stages += fmt::format("{:>14}{:>18}", "mu_with_flow", "conserved_energy");
  std::string sizes = fmt::format("{:<11}{:>12}", "# Stage", "rms_r");
  for (const gpe::Axis& axis : setup.model.free_axes())
    sizes += fmt::format("{:>11}{}", "rms_", axis.name);

  for (int row = 0; row < rows; ++row) {
    if (row > 0 && setup.schedule.steps[row - 1] == 0) continue;
    const Stage stage(setup, outputs, row);
    stages += fmt::format("\n{:<11} {:8.4f} {:11.5f} {:11.5f} {:11.5f} {:11.5f}", row_labels[row],
                          row == 0 ? 1 : stage.row.norm, stage.printed.mu, stage.printed.energy,
                          stage.rms_r, stage.row.integrals.central_density);
    if (setup.is_real_time)
      stages += fmt::format(" {:13.5f} {:17.5f}", stage.with_flow.mu, stage.with_flow.energy);
    sizes += fmt::format("\n{:<11} {:11.5f}", row_labels[row], stage.rms_r);
    for (const gpe::Axis& axis : setup.model.free_axes())
      sizes += fmt::format(" {:11.5f}", stage.rms[axis.name - 'x']);
  }
  files[setup.names.stages + ".txt"] = stages + "\n";
  files[setup.names.sizes + ".txt"] = sizes + "\n";
}

std::string history_of(const Setup& setup, const Arrays& outputs) {
  std::string text = "# time rms_r";
  for (const gpe::Axis& axis : setup.model.free_axes()) text += fmt::format(" rms_{}", axis.name);
  for (int64_t i = 0; i < setup.records(); ++i) {
    const auto squares = outputs.at("squares").values<double>().subspan(3 * i, 3);
    text += fmt::format("\n{:.10g} {:.7e}",
                        static_cast<double>((i + 1) * setup.record_stride) * setup.model.time_step,
                        std::sqrt(squares[0] + squares[1] + squares[2]));
    for (const gpe::Axis& axis : setup.model.free_axes())
      text += fmt::format(" {:.7e}", std::sqrt(squares[axis.name - 'x']));
  }
  return text + "\n";
}

// A density on some of the model's axes. The others have one point, as a frozen axis has.
class Density {
 public:
  Density(const Setup& setup, Array values)
      : strides_(setup.text_strides), grid_(setup.model), values_(std::move(values)) {}

  Density integrated(int axis) const { return weighted(axis, grid_.axes[axis].weights()); }

  Density section(int axis) const {
    std::vector<double> weights(grid_.axes[axis].points);
    weights[grid_.axes[axis].centre()] = 1;
    return weighted(axis, weights);
  }

  // "xz"; or with `gap` for each axis that it lacks, "x0z".
  std::string axes(const std::string& gap = "") const {
    std::string names;
    for (const gpe::Axis& axis : grid_.axes)
      names += axis.is_frozen() ? gap : std::string{axis.name};
    return names;
  }

  // Coordinates and a density on each line. In 2D, an empty line ends a row, as gnuplot wants.
  std::string text() const {
    const auto [outer, inner] = kept_axes();
    const gpe::Axis& across = grid_.axes[outer];
    const gpe::Axis& along = grid_.axes[inner];
    std::string lines;
    for (int i = 0; i < across.points; i += strides_[outer]) {
      for (int j = 0; j < along.points; j += strides_[inner]) {
        if (!across.is_frozen()) lines += fmt::format("{:.10g} ", across.position(i));
        lines += fmt::format("{:.10g} {:.7e}\n", along.position(j), at(i, j));
      }
      if (!across.is_frozen()) lines += '\n';
    }
    return lines;
  }

  // Of a 2D density, with its first axis to the right and its second upwards.
  std::string picture() const {
    const auto [outer, inner] = kept_axes();
    const gpe::Axis& right = grid_.axes[outer];
    const gpe::Axis& up = grid_.axes[inner];
    const double peak = std::ranges::max(values_.values<double>());
    return paint_png(
        up.points, right.points, up.spacing / right.spacing, [&](int64_t row, int64_t column) {
          const double share = peak > 0 ? at(column, up.points - 1 - row) / peak : 0;
          const auto level = [&](double start) {
            return static_cast<std::uint8_t>(255 * std::clamp(3 * share - start, 0.0, 1.0));
          };
          return Rgb{level(0), level(1), level(2)};
        });
  }

 private:
  Density weighted(int axis, const std::vector<double>& weights) const {
    Density lower = *this;
    lower.grid_.axes[axis].points = 1;
    std::vector<double> sums(lower.grid_.points());
    const int64_t stride = grid_.stride(axis);
    const double* value = values_.values<double>().data();
    for (int64_t slab = 0; slab < std::ssize(sums); slab += stride) {
      for (const double weight : weights) {
        for (int64_t i = 0; i < stride; ++i) sums[slab + i] += weight * *value++;
      }
    }
    lower.values_ = Array::of<double>({std::ssize(sums)}, sums);
    return lower;
  }

  // The last two that have points, or a frozen one and the only one that has.
  std::pair<int, int> kept_axes() const {
    std::array order{0, 1, 2};
    std::ranges::stable_partition(order, [&](int axis) { return grid_.axes[axis].is_frozen(); });
    return {order[1], order[2]};
  }

  double at(int64_t i, int64_t j) const {
    return values_.values<double>()[i * grid_.axes[kept_axes().second].points + j];
  }

  std::array<int, 3> strides_;
  gpe::Model grid_;
  Array values_;
};

void add_densities(const Setup& setup, const std::string& name, const Array& values, Files& files) {
  files[name + ".bin"] = values.bytes();
  const Density whole(setup, values);
  const auto add_plane = [&](const Density& plane) {
    files[name + "2d_" + plane.axes() + ".txt"] = plane.text();
    files[name + "2d_" + plane.axes() + ".png"] = plane.picture();
  };
  const auto add_line = [&](const Density& line) {
    files[name + "1d_" + line.axes() + ".txt"] = line.text();
  };
  if (setup.model.is_planar()) {
    add_plane(whole);
    for (const int axis : {1, 2}) add_line(whole.integrated(axis));
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Density plane = whole.integrated(axis);
    add_plane(plane);
    add_line(plane.integrated((axis + 1) % 3));
    const Density section = whole.section(axis);
    files[name + "3d_" + section.axes("0") + ".txt"] = section.text();
  }
}

}  // namespace

Files files_of(const Setup& setup, const Arrays& outputs) {
  const Array& psi = outputs.at("psi");
  if (has_collapsed(setup.model, psi)) return {};
  Files files;
  add_stage_tables(setup, outputs, files);
  if (setup.record_stride > 0) files[setup.names.history + ".txt"] = history_of(setup, outputs);
  for (int row = 0; row + 1 < rows; ++row) {
    if (const std::string& name = setup.names.densities[row]; !name.empty())
      add_densities(setup, name, outputs.at(density_output(row)), files);
  }
  const Array density({DType::f64, setup.shape()});
  for (int64_t i = 0; double& value : density.values<double>()) value = std::norm(psi.at(i++));
  add_densities(setup, setup.names.densities.back(), density, files);
  files[density_output(rows - 1) + ".npy"] = npy_of(density);
  return files;
}

}  // namespace reprise::harness::gpe_adapter
