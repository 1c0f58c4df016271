// The published programs' tables, densities and sections, and pictures of them.
#include <fmt/format.h>

#include <cmath>

#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/gpe/setup.hpp"
#include "reference/gpe/density.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;
using Files = Problem::Files;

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

void add_stage_tables(const Setup& setup, const gpe::History& history, Files& files) {
  std::string table =
      heading_of(setup) + fmt::format("{:<11}{:>9}{:>12}{:>12}{:>12}{:>12}", "# Stage", "norm",
                                      "mu", "energy", "rms_r", "n(0)");
  if (setup.is_real_time) table += fmt::format("{:>14}{:>18}", "mu_with_flow", "conserved_energy");
  std::string sizes = fmt::format("{:<11}{:>12}", "# Stage", "rms_r");
  for (const gpe::Axis& axis : setup.model.free_axes())
    sizes += fmt::format("{:>11}{}", "rms_", axis.name);

  for (int row = 0; row < rows; ++row) {
    if (row > 0 && setup.schedule.steps[row - 1] == 0) continue;
    const gpe::Stage& stage = history.stages[row];
    table += fmt::format("\n{:<11} {:8.4f} {:11.5f} {:11.5f} {:11.5f} {:11.5f}", row_labels[row],
                         row == 0 ? 1 : stage.row.norm, stage.printed.mu, stage.printed.energy,
                         stage.rms_r, stage.row.integrals.central_density);
    if (setup.is_real_time)
      table += fmt::format(" {:13.5f} {:17.5f}", stage.with_flow.mu, stage.with_flow.energy);
    sizes += fmt::format("\n{:<11} {:11.5f}", row_labels[row], stage.rms_r);
    for (const gpe::Axis& axis : setup.model.free_axes())
      sizes += fmt::format(" {:11.5f}", stage.rms[axis.name - 'x']);
  }
  files[setup.names.stages + ".txt"] = table + "\n";
  files[setup.names.sizes + ".txt"] = sizes + "\n";
}

std::string sizes_of(const Setup& setup, const gpe::History& history) {
  std::string text = "# time rms_r";
  for (const gpe::Axis& axis : setup.model.free_axes()) text += fmt::format(" rms_{}", axis.name);
  for (int64_t i = 0; const gpe::Squares& each : history.squares) {
    text += fmt::format("\n{:.10g} {:.7e}",
                        static_cast<double>(++i * setup.record_stride) * setup.model.time_step,
                        std::sqrt(each[0] + each[1] + each[2]));
    for (const gpe::Axis& axis : setup.model.free_axes())
      text += fmt::format(" {:.7e}", std::sqrt(each[axis.name - 'x']));
  }
  return text + "\n";
}

// "xz"; or with `gap` for each axis that it lacks, "x0z".
std::string axes_of(const gpe::Density& density, const std::string& gap = "") {
  std::string names;
  for (const gpe::Axis& axis : density.grid.axes)
    names += axis.is_frozen() ? gap : std::string{axis.name};
  return names;
}

// The last two that have points, or a frozen one and the only one that has.
std::pair<gpe::Axis, gpe::Axis> kept_axes(gpe::Model grid) {
  std::ranges::stable_partition(grid.axes, &gpe::Axis::is_frozen);
  return {grid.axes[1], grid.axes[2]};
}

// Coordinates and a density on each line. In 2D, an empty line ends a row, as gnuplot wants.
std::string text_of(const Setup& setup, const gpe::Density& density) {
  const auto [across, along] = kept_axes(density.grid);
  std::string lines;
  for (int i = 0; i < across.points; i += setup.outstp[across.name - 'x']) {
    for (int j = 0; j < along.points; j += setup.outstp[along.name - 'x']) {
      if (!across.is_frozen()) lines += fmt::format("{:.10g} ", across.position(i));
      lines += fmt::format("{:.10g} {:.7e}\n", along.position(j),
                           density.values[int64_t{i} * along.points + j]);
    }
    if (!across.is_frozen()) lines += '\n';
  }
  return lines;
}

// With its first axis to the right and its second upwards.
std::string picture_of(const gpe::Density& plane) {
  const auto [right, up] = kept_axes(plane.grid);
  const double peak = std::ranges::max(plane.values);
  const int64_t height = up.points;
  return paint_png(
      height, right.points, up.spacing / right.spacing, [&](int64_t row, int64_t column) {
        const double share = peak > 0 ? plane.values[column * height + height - 1 - row] / peak : 0;
        const auto level = [&](double start) {
          return static_cast<std::uint8_t>(255 * std::clamp(3 * share - start, 0.0, 1.0));
        };
        return Rgb{level(0), level(1), level(2)};
      });
}

void add_densities(const Setup& setup, const std::string& name, const Array& whole, Files& files) {
  files[name + ".bin"] = whole.bytes();
  const bool is_planar = setup.model.is_planar();
  // Integrating over a frozen axis changes nothing.
  for (int axis = 0; axis < (is_planar ? 1 : 3); ++axis) {
    const gpe::Density plane = gpe::integrated(whole.values<double>(), setup.model, axis);
    files[name + "2d_" + axes_of(plane) + ".txt"] = text_of(setup, plane);
    files[name + "2d_" + axes_of(plane) + ".png"] = picture_of(plane);
    for (int next = 1; next <= (is_planar ? 2 : 1); ++next) {
      const gpe::Density line = gpe::integrated(plane.values, plane.grid, (axis + next) % 3);
      files[name + "1d_" + axes_of(line) + ".txt"] = text_of(setup, line);
    }
    if (is_planar) continue;
    const gpe::Density section = gpe::section(whole.values<double>(), setup.model, axis);
    files[name + "3d_" + axes_of(section, "0") + ".txt"] = text_of(setup, section);
  }
}

}  // namespace

Files files_of(const Setup& setup, const Arrays& outputs) {
  if (has_collapsed(setup, outputs)) return {};
  const gpe::History history = setup.history(outputs);
  Files files;
  add_stage_tables(setup, history, files);
  if (setup.record_stride > 0) files[setup.names.history + ".txt"] = sizes_of(setup, history);
  for (int row = 0; row + 1 < rows; ++row) {
    if (densities[row].is_in(outputs))
      add_densities(setup, setup.names.densities[row], densities[row].in(outputs), files);
  }
  const Array& state = psi.in(outputs);
  const Array density({DType::f64, setup.shape()});
  for (int64_t i = 0; double& value : density.values<double>()) value = std::norm(state.at(i++));
  add_densities(setup, setup.names.densities.back(), density, files);
  files[std::string(densities.back().name) + ".npy"] = npy_of(density);
  return files;
}

}  // namespace reprise::harness::gpe_adapter
