#include "reference/tebd/history.hpp"

#include <array>
#include <cmath>

#include "reference/support/threads.hpp"
#include "reference/tebd/chain.hpp"
#include "reference/tebd/exact.hpp"
#include "reference/tebd/peps.hpp"

namespace reprise::tebd {
namespace {

constexpr int max_oracle_sites = 1024;
// How much work an exact evolution may be, in amplitudes updated.
constexpr double oracle_budget = 3e8;

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

std::span<const Spin> History::spins_at(std::int64_t row, std::int64_t set) const {
  const std::size_t sites = spins.size() / readings.size();
  return std::span(spins).subspan((row * sets + set) * sites, sites);
}

double History::total_sz(std::int64_t row, std::int64_t set) const {
  double total = 0;
  for (const Spin& spin : spins_at(row, set)) total += spin.z;
  return total;
}

std::vector<double> History::column(Column column) const {
  std::vector<double> values(readings.size());
  std::ranges::transform(readings, values.begin(), column);
  return values;
}

bool History::is_finite() const {
  return std::ranges::all_of(readings, [](const Reading& at) {
    return all_finite(std::array{at.energy, at.staggered_sz, at.entropy, at.discarded_weight});
  });
}

double History::remainder(std::int64_t set, Column column) const {
  const std::int64_t stride = std::max<std::int64_t>(1, (rows() - 1) / 5);
  const auto change = [&](std::int64_t row) {
    return std::abs(at(row, set).*column - at(row - stride, set).*column);
  };
  const double latest = change(rows() - 1);
  const double ratio = std::min(latest / change(rows() - 1 - stride), 0.9);
  return latest == 0 ? 0 : latest * std::max(1.0, ratio / (1 - ratio));
}

template <class T>
History history_of(const Run<T>& run, const Evolution& evolution) {
  Counts(evolution).require(run);
  const std::int64_t sets = evolution.sets();
  const std::int64_t rows = evolution.schedule.rows();
  if constexpr (std::is_same_v<T, double>) {
    if (evolution.is_square() && !evolution.contracts_in_run) {
      History history{sets, std::vector(rows * sets, Reading{NAN, NAN, NAN, NAN})};
      const auto is_unit = [](double norm) { return std::abs(norm - 1) < 1e-6; };
      if (!all_finite(run.past.tensors) ||
          !std::ranges::all_of(norms_of(run.past.weights, run.past.losses), is_unit))
        return history;
      // A few contractions go in turn, and each then divides by itself.
      const std::int64_t count = rows * sets;
      parallel_ranges(count, count < 6 ? count : 1, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t i = first; i < end; ++i) {
          history.readings[i] =
              reference::measure_square(run.past.row(i / sets, rows).square(evolution),
                                        run.terms.data(), i % sets, evolution.boundary_chi);
        }
      });
      return history;
    }
  }
  const std::span<Reading> readings = run.history.flat();
  const std::span<Spin> spins = run.spins.flat();
  return {sets, {readings.begin(), readings.end()}, {spins.begin(), spins.end()}};
}

template <class T>
void refine_entropy(History& history, const Run<T>& run, const Evolution& evolution,
                    std::int64_t sets) {
  if (evolution.is_square() || evolution.real_time) return;
  const std::span<Reading> last = std::span(history.readings).last(history.sets);
  parallel_for(std::min(sets, history.sets), [&](std::int64_t set) {
    last[set].entropy = reference::middle_entropy(run.state.chain(evolution), set);
  });
}

std::vector<double> norms_of(std::span<const double> weights, std::span<const Loss> losses) {
  const std::size_t chi = weights.size() / losses.size();
  std::vector<double> norms(losses.size());
  for (std::size_t bond = 0; bond < norms.size(); ++bond) {
    if (std::isnan(losses[bond].discarded)) norms[bond] = NAN;
    for (const double weight : weights.subspan(bond * chi, chi)) norms[bond] += weight * weight;
  }
  return norms;
}

std::optional<double> ground_energy(const Evolution& evolution, std::int64_t set) {
  if (evolution.real_time || evolution.model == Model::custom) return std::nullopt;
  const double coupling = evolution.couplings[set];
  const int sites = evolution.lx;
  if (evolution.is_ferromagnet(set)) return coupling * evolution.bonds() / 4;
  if (evolution.is_square() || sites > max_oracle_sites) return std::nullopt;
  if (evolution.model == Model::ising && evolution.hz.empty()) {
    std::vector<double> fields(sites);
    std::vector<double> couplings(sites - 1);
    for (int site = 0; site < sites; ++site) fields[site] = evolution.coupling(set, site);
    for (int bond = 0; bond + 1 < sites; ++bond) couplings[bond] = evolution.j.at(set, bond, 1);
    return ising_ground_energy(fields, couplings);
  }
  if (evolution.is_plain() && coupling == 1 && sites % 2 == 0)
    return heisenberg_ground_energy(sites);
  return std::nullopt;
}

std::optional<Reading> untruncated(const Evolution& evolution, std::int64_t set, double noise) {
  if (evolution.is_square()) return std::nullopt;
  std::vector<Stage> stages = evolution.schedule.stages();
  stages.front().steps += evolution.head_start;
  const int sites = evolution.lx;
  const double gates =
      1.5 * sites * static_cast<double>(evolution.schedule.steps() + evolution.head_start);
  const bool is_free = evolution.model == Model::xxz && evolution.couplings[set] == 0 &&
                       evolution.real_time && evolution.start == Start::neel &&
                       evolution.is_plain() && !evolution.saved;
  if (is_free && sites <= max_oracle_sites && gates * sites < oracle_budget)
    return evolve_free_fermions(sites, stages);
  if (gates * (std::pow(evolution.d(), sites) + 1000) > oracle_budget / 4) return std::nullopt;
  if (const auto& saved = evolution.saved) {
    return evolve_state_vector(evolution.terms(set), saved->amplitudes(set % saved->sets), sites,
                               stages, evolution.real_time, noise);
  }
  return evolve_state_vector(evolution.terms(set), evolution.start_amplitudes(set), sites, stages,
                             evolution.real_time, noise);
}

#define REPRISE_INSTANTIATE(T)                                  \
  template History history_of(const Run<T>&, const Evolution&); \
  template void refine_entropy(History&, const Run<T>&, const Evolution&, std::int64_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::tebd
