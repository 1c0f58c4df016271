#include "harness/workloads/muca/outputs.hpp"

#include <algorithm>
#include <numeric>

#include "harness/workloads/common/lattice.hpp"
#include "reference/lattice/spectrum.hpp"

namespace reprise::harness::muca_adapter {
namespace {

using lattice_adapter::csv_line;

// The production run's, or else the last iteration as one block.
Rows final_blocks(const Arrays& outputs) {
  return outputs.contains("blocks") ? counted_rows(outputs.at("blocks"))
                                    : Rows{counted_rows(outputs.at("histograms")).back()};
}

std::string iterations_table(const muca::Settings& settings, const Array& histograms) {
  std::string text = "iteration,measured_updates,levels_visited,distance_from_flat\n";
  for (double index = 0; const auto& row : counted_rows(histograms)) {
    text += csv_line(std::array{
        index++,
        std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(settings.walkers),
        static_cast<double>(std::ssize(row) - std::ranges::count(row, 0)),
        muca::distance_from_flat(muca::Histogram(row.begin(), row.end()))});
  }
  return text;
}

}  // namespace

Specs output_specs(const muca::Settings& settings) {
  const lattice::Lattice lattice = settings.lattice();
  Specs specs{{"ln_g", {DType::f64, {lattice.levels()}}},
              {"ln_weights", {DType::f32, {lattice.levels()}}},
              {"histograms", {DType::i64, {settings.max_iterations, lattice.levels()}}},
              {"spins", {DType::u32, {settings.walkers, lattice.ly, lattice.row_words()}}}};
  if (settings.blocks() > 0) specs["blocks"] = {DType::i64, {settings.blocks(), lattice.levels()}};
  return specs;
}

Arrays to_arrays(const muca::Settings& settings, const muca::Result& result) {
  Specs specs = output_specs(settings);
  specs.erase("spins");
  Arrays arrays = allocate(specs);
  const auto fill = [&](const char* name, const auto& rows, const auto& counts_of) {
    const auto values = arrays.at(name).values<std::int64_t>();
    auto end = values.begin();
    for (const auto& row : rows) end = std::ranges::copy(std::invoke(counts_of, row), end).out;
    std::fill(end, values.end(), 0);
  };
  fill("histograms", result.iterations, &muca::Iteration::histogram);
  if (settings.blocks() > 0) fill("blocks", result.blocks, std::identity());
  std::ranges::copy(result.ln_weights, arrays.at("ln_weights").values<float>().begin());

  const auto ln_g = arrays.at("ln_g").values<double>();
  std::ranges::fill(ln_g, NAN);
  if (result.converged)
    std::ranges::copy(muca::estimate_ln_g(column_sums(final_blocks(arrays)), result.ln_weights),
                      ln_g.begin());
  return arrays;
}

Rows counted_rows(const Array& histograms) {
  Rows rows;
  const std::int64_t levels = histograms.spec().shape[1];
  for (auto left = histograms.values<std::int64_t>(); !left.empty(); left = left.subspan(levels)) {
    if (std::ranges::max(left.first(levels)) <= 0) break;
    rows.emplace_back(left.begin(), left.begin() + levels);
  }
  return rows;
}

std::vector<Estimate> thermodynamics_at(const muca::Settings& settings, const Arrays& outputs,
                                        std::span<const double> betas) {
  return jackknife(final_blocks(outputs), [&](std::span<const double> histogram) {
    const std::vector<double> ln_g =
        muca::estimate_ln_g(histogram, outputs.at("ln_weights").values<float>());
    std::vector<double> values;
    for (const double beta : betas) {
      const lattice::Thermodynamics found =
          lattice::thermodynamics_of(settings.lattice(), ln_g, beta);
      values.insert(values.end(), {found.ln_z, found.energy, found.specific_heat});
    }
    return values;
  });
}

std::map<std::string, std::string> make_tables(const muca::Settings& settings,
                                               const Arrays& outputs,
                                               std::span<const double> betas) {
  std::map<std::string, std::string> files{
      {"iterations.csv", iterations_table(settings, outputs.at("histograms"))}};
  if (std::isnan(outputs.at("ln_g").values<double>()[0])) return files;

  const lattice::Lattice lattice = settings.lattice();
  const auto ln_weights = outputs.at("ln_weights").values<float>();
  const Rows blocks = final_blocks(outputs);
  const std::vector<double> counts = column_sums(blocks);
  const std::vector<Estimate> ln_g = jackknife(blocks, [&](std::span<const double> histogram) {
    return muca::estimate_ln_g(histogram, ln_weights);
  });
  std::string& levels = files["ln_g.csv"] = "energy,ln_g,ln_g_error,ln_weight,count\n";
  for (std::int64_t k = 0; k < lattice.levels(); ++k) {
    if (!lattice.level_has_states(k)) continue;
    levels +=
        csv_line(std::array<double, 5>{static_cast<double>(lattice.energy_of(k)), ln_g[k].value,
                                       ln_g[k].error, ln_weights[k], counts[k]});
  }

  std::string& scan = files["thermodynamics.csv"] =
      "beta,ln_z,ln_z_error,energy,energy_error,specific_heat,specific_heat_error\n";
  const std::vector<Estimate> found = thermodynamics_at(settings, outputs, betas);
  for (std::size_t i = 0; i < betas.size(); ++i) {
    std::vector<double> row{betas[i]};
    for (const Estimate& estimate : std::span(found).subspan(3 * i, 3))
      row.insert(row.end(), {estimate.value, estimate.error});
    scan += csv_line(row);
  }
  return files;
}

}  // namespace reprise::harness::muca_adapter
