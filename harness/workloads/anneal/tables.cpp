#include <algorithm>

#include "harness/workloads/anneal/outcome.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/anneal/analysis.hpp"
#include "reference/lattice/spectrum.hpp"

namespace reprise::harness::anneal_adapter {
namespace {

using lattice_adapter::csv_line;

constexpr auto table_header =
    "beta,energy,specific_heat,abs_m,m2,m4,beta_f,entropy,replicas,ln_q\n";
constexpr std::size_t max_curve_blocks = 100;

std::string table_line(const anneal::Row& row) {
  return csv_line(std::bit_cast<std::array<double, table_columns>>(row));
}

// The variance of a replica's energy over that of the mean. Relatives lie side by side, so the
// means of long stretches of slots are independent.
double effective_size(std::span<const std::int32_t> levels) {
  const std::vector<double> values(levels.begin(), levels.end());
  const std::size_t count = std::min(max_curve_blocks, values.size());
  std::vector<double> means;
  for (std::size_t block = 0; block < count; ++block) {
    const std::size_t first = block * values.size() / count;
    means.push_back(
        mean_of(std::span(values).subspan(first, (block + 1) * values.size() / count - first))
            .value);
  }
  return variance_of(values).value / std::pow(mean_of(means).error, 2);
}

std::string families_table(const Outcome& outcome) {
  std::string text = "run,beta,families,rho_t,rho_s,effective_size,overlap\n";
  for (int run = 0; run < outcome.settings.runs; ++run) {
    const anneal::Table& table = outcome.tables[run];
    outcome.trace_founders(run, [&](std::int64_t step, std::span<const std::int32_t> founders) {
      const anneal::Families families = anneal::families_of(founders);
      const double overlap =
          step == 0 ? NAN
                    : anneal::overlap_of(outcome.settings, outcome.histogram(run, step - 1),
                                         table[step].beta - table[step - 1].beta);
      text += csv_line(std::array{1.0 * run, table[step].beta, static_cast<double>(families.count),
                                  families.mean_square_size, families.entropic_size,
                                  effective_size(outcome.levels(run, step)), overlap});
    });
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> make_tables(const Outcome& outcome, int passes,
                                               std::int64_t points) {
  const lattice::Lattice lattice = outcome.settings.lattice();
  const anneal::Table average = anneal::weighted_average(outcome.settings, outcome.tables);
  std::map<std::string, std::string> files{{"table.csv", table_header},
                                           {"families.csv", families_table(outcome)},
                                           {"reweighted.csv", "beta,energy,specific_heat,beta_f\n"},
                                           {"ln_g.csv", "energy,ln_g,count\n"}};
  for (const anneal::Row& row : average) files["table.csv"] += table_line(row);

  std::vector<double> histogram(lattice.levels());
  std::string runs = fmt::format("run,{}", table_header);
  for (int run = 0; run < outcome.settings.runs; ++run) {
    for (std::int64_t step = 0; step <= outcome.last_step(); ++step) {
      runs += fmt::format("{},{}", run, table_line(outcome.tables[run][step]));
      for (const std::int32_t level : outcome.levels(run, step)) ++histogram[level];
    }
  }
  if (outcome.settings.runs > 1) files["runs.csv"] = runs;

  const std::vector<double> ln_g = anneal::reweight_histograms(lattice, average, histogram, passes);
  for (std::int64_t k = 0; k < lattice.levels(); ++k) {
    if (histogram[k] > 0)
      files["ln_g.csv"] +=
          csv_line(std::array{static_cast<double>(lattice.energy_of(k)), ln_g[k], histogram[k]});
  }
  for (std::int64_t point = 0; point < points; ++point) {
    const double beta =
        outcome.settings.beta * static_cast<double>(point) / static_cast<double>(points - 1);
    const lattice::Thermodynamics found = lattice::thermodynamics_of(lattice, ln_g, beta);
    files["reweighted.csv"] +=
        csv_line(std::array{beta, found.energy, found.specific_heat, -found.ln_z});
  }
  return files;
}

}  // namespace reprise::harness::anneal_adapter
