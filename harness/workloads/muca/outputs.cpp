#include <numeric>

#include "harness/workloads/muca/setup.hpp"

namespace reprise::harness::muca_adapter {

Specs result_specs(const Setup& setup) {
  const std::int64_t levels = setup.lattice.levels();
  Specs specs{ln_g.shaped({levels}), ln_weights.shaped({levels}),
              histograms.shaped({setup.iterations, levels})};
  if (setup.production > 0) specs.insert(blocks.shaped({setup.settings().blocks(), levels}));
  return specs;
}

Arrays to_arrays(const Setup& setup, const muca::Result& result) {
  Arrays arrays = allocate(result_specs(setup));
  const auto fill = [](std::span<std::int64_t> values, const auto& rows, const auto& counts_of) {
    auto end = values.begin();
    for (const auto& row : rows) end = std::ranges::copy(std::invoke(counts_of, row), end).out;
    std::fill(end, values.end(), 0);
  };
  fill(histograms(arrays), result.iterations, &muca::Iteration::histogram);
  fill(blocks(arrays), result.blocks, std::identity());
  std::ranges::copy(result.ln_weights, ln_weights(arrays).begin());
  std::ranges::fill(ln_g(arrays), NAN);
  if (result.converged)
    std::ranges::copy(density_of(setup.settings(), result).ln_g(), ln_g(arrays).begin());
  return arrays;
}

Rows counted_rows(const Array& counts) {
  Rows rows;
  const std::int64_t levels = counts.spec().shape[1];
  for (auto left = counts.values<std::int64_t>(); !left.empty(); left = left.subspan(levels)) {
    if (std::ranges::max(left.first(levels)) <= 0) break;
    rows.emplace_back(left.begin(), left.begin() + levels);
  }
  return rows;
}

muca::Density density_in(const Setup& setup, const Arrays& outputs) {
  return {setup.lattice,
          blocks.is_in(outputs) ? counted_rows(blocks.in(outputs))
                                : Rows{counted_rows(histograms.in(outputs)).back()},
          {ln_weights(outputs).begin(), ln_weights(outputs).end()}};
}

Problem::Files make_tables(const Setup& setup, const Arrays& outputs) {
  using lattice_adapter::csv_line;
  Problem::Files files;
  std::string& course = files["iterations.csv"] =
      "iteration,measured_updates,levels_visited,distance_from_flat\n";
  for (double index = 0; const auto& row : counted_rows(histograms.in(outputs))) {
    course += csv_line(std::array{
        index++, std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(setup.walkers),
        static_cast<double>(std::ssize(row) - std::ranges::count(row, 0)),
        muca::distance_from_flat(muca::Histogram(row.begin(), row.end()))});
  }
  if (std::isnan(ln_g(outputs)[0])) return files;

  const muca::Density density = density_in(setup, outputs);
  const std::vector<double> counts = column_sums(density.blocks);
  const std::vector<Estimate> found = density.ln_g_with_errors();
  std::string& levels = files["ln_g.csv"] = "energy,ln_g,ln_g_error,ln_weight,count\n";
  for (std::int64_t k = 0; k < setup.lattice.levels(); ++k) {
    if (!setup.lattice.level_has_states(k)) continue;
    levels += csv_line(std::array<double, 5>{static_cast<double>(setup.lattice.energy_of(k)),
                                             found[k].value, found[k].error, density.ln_weights[k],
                                             counts[k]});
  }

  std::vector<double> betas(setup.points);
  for (int i = 0; i < setup.points; ++i) betas[i] = setup.beta_to * i / (setup.points - 1);
  std::string& scan = files["thermodynamics.csv"] =
      "beta,ln_z,ln_z_error,energy,energy_error,specific_heat,specific_heat_error\n";
  for (int i = 0; const auto& [ln_z, energy, heat] : density.thermodynamics(betas))
    scan += csv_line(std::array{betas[i++], ln_z.value, ln_z.error, energy.value, energy.error,
                                heat.value, heat.error});
  return files;
}

}  // namespace reprise::harness::muca_adapter
