// What --save writes beside an ensemble's outputs.
#include <fmt/ranges.h>

#include <numeric>

#include "formats/table_plots.hpp"
#include "harness/core/arrays/npy_header.hpp"
#include "harness/workloads/sde/paths.hpp"
#include "harness/workloads/sde/plots.hpp"
#include "reference/sde/passage.hpp"
#include "reference/sde/simd.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using sde::Numbers;
using sde::Sample;
using std::int64_t;
using Files = Problem::Files;

void add_rows(Files& files, const Paths& setup, const std::string& name, const std::string& header,
              int64_t member, const Rows& rows) {
  std::string& text =
      files.try_emplace(name + ".csv", setup.scan.csv_header() + header + "\n").first->second;
  const std::string point = setup.scan.csv_cells(member);
  for (const Numbers& row : rows) text += point + csv_line(row);
}

void add_results(Files& files, const Paths& setup, const Sample& own) {
  std::vector<std::string> header;
  Numbers row;
  for (const auto& [name, found] : setup.results(own)) {
    header.push_back(fmt::format("{0},{0}_error", name));
    row.insert(row.end(), {found.value, found.error});
  }
  add_rows(files, setup, "scan", fmt::to_string(fmt::join(header, ",")), own.member(), {row});
}

void add_moments(Files& files, const Paths& setup, const Sample& own) {
  std::string header = "t";
  for (const std::string& name : setup.variables)
    header += fmt::format(",mean_{0},variance_{0}", name);
  Rows rows;
  for (int64_t frame = 0; frame <= setup.ensemble.frames; ++frame) {
    Numbers& row =
        rows.emplace_back(1, static_cast<double>(setup.ensemble.step_of(frame)) * setup.dt);
    for (int k = 0; k < setup.system.variables; ++k)
      std::ranges::copy(own.moments(own.member(), frame, k), std::back_inserter(row));
  }
  add_rows(files, setup, "moments", header, own.member(), rows);
}

// Each bin's middle and count, and the density among all paths with its error.
Rows histogram_of(const Paths& setup, const Numbers& values, double low, double width) {
  Numbers counts(setup.bins);
  for (const double value : values) {
    const double place = std::clamp((value - low) / width, 0.0, setup.bins - 1.0);
    if (!std::isnan(place)) ++counts[static_cast<int>(place)];
  }
  const auto all = static_cast<double>(setup.paths);
  Rows rows;
  for (double place = 0.5; const double count : counts) {
    rows.push_back({low + place++ * width, count, count / all / width,
                    std::sqrt(count * (1 - count / all)) / all / width});
  }
  return rows;
}

void add_histograms(Files& files, const Paths& setup, const Sample& own) {
  const auto add = [&](const std::string& name, const Numbers& values, double low, double width) {
    add_rows(files, setup, "histogram_" + name, name + ",count,density,density_error", own.member(),
             histogram_of(setup, values, low, width));
  };
  for (int k = 0; k < setup.moving_variables(); ++k) {
    Numbers values = own.last(k);
    auto [low, high] = std::ranges::minmax(values);
    if (const double period = setup.system.period; k == 0 && period > 0) {
      for (double& value : values) value = std::remainder(value, period);
      low = -period / 2;
      high = period / 2;
    } else if (low == high) {
      const double half = std::max(1.0, std::abs(low)) / 2;
      low -= half;
      high += half;
    }
    add(setup.variables[k], values, low, (high - low) / setup.bins);
  }
  if (!setup.system.has_clock) return;
  // Bins of unequal counts of steps would give a comb.
  const Numbers times = sde::passage_of(own).times;
  const double latest = times.empty() ? 0 : std::ranges::max(times);
  add("passage_time", times, 0, (std::floor(latest / setup.dt / setup.bins) + 1) * setup.dt);
}

void add_passage_times(Files& files, const Paths& setup, Sample all) {
  all.paths.resize(setup.ensemble.count());
  std::iota(all.paths.begin(), all.paths.end(), int64_t{0});
  files["passage_times.npy"] =
      npy_of(Array::of(setup.scan.shape({setup.paths}), passage_times(all)));
}

// A path's noise depends on its number alone, so a few can be followed again at little cost.
void add_sample_paths(Files& files, const Paths& setup, const sde::Inputs& inputs) {
  const sde::Ensemble ensemble = setup.sampled_ensemble();
  std::vector<int64_t> chosen(ensemble.members * setup.sample_paths);
  for (int64_t i = 0; i < std::ssize(chosen); ++i)
    chosen[i] = i / setup.sample_paths * setup.paths + i % setup.sample_paths;
  Numbers times(ensemble.frames + 1);
  for (int64_t frame = 0; frame <= ensemble.frames; ++frame)
    times[frame] = static_cast<double>(ensemble.step_of(frame)) * setup.dt;
  Numbers states = reference::simd::trace_paths(setup.system, ensemble, inputs, chosen);
  states.resize(setup.moving_variables() * chosen.size() * times.size());
  Shape shape = setup.scan.shape({setup.sample_paths, std::ssize(times)});
  shape.insert(shape.begin(), setup.moving_variables());
  files["sample_paths.npy"] = npy_of(Array::of(shape, states));
  files["sample_times.npy"] = npy_of(Array::of({std::ssize(times)}, times));

  const render::FewCurves few(std::ssize(chosen));
  std::vector<render::Chart> plots;
  for (int k = 0; k < setup.moving_variables(); ++k) {
    std::vector<render::Curve> curves;
    for (const int64_t i : few.chosen) {
      const std::span path(&states[(k * chosen.size() + i) * times.size()], times.size());
      const std::string point =
          setup.scan.empty() ? "" : fmt::format("point {}, ", chosen[i] / setup.paths);
      curves.push_back(render::outline_of(fmt::format("{}path {}", point, chosen[i] % setup.paths),
                                          times, path));
    }
    plots.push_back(render::plot_of({"t"}, {setup.variables[k]}, std::move(curves)));
    plots.back().title = few.title;
  }
  files["sample_paths.svg"] = render::plots_file("Sample paths", plots);
}

}  // namespace

Files files_of_paths(const Paths& setup, const Arrays& inputs, const Arrays& outputs) {
  const Sample done = setup.sample(inputs, outputs);
  Files files;
  for (int64_t member = 0; member < setup.ensemble.members; ++member) {
    const Sample own = done.of_member(member);
    add_results(files, setup, own);
    add_moments(files, setup, own);
    if (setup.given(setup.bins)) add_histograms(files, setup, own);
  }
  if (setup.system.has_clock) add_passage_times(files, setup, done);
  if (setup.sample_paths > 0) add_sample_paths(files, setup, done.inputs);
  return with_plots(std::move(files), setup);
}

}  // namespace reprise::harness::sde_adapter
