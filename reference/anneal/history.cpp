#include "reference/anneal/history.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reprise::anneal {
namespace {

constexpr std::int64_t max_blocks = 100;

std::span<const std::int32_t> row_of(const History& history, const std::int32_t* rows, int run,
                                     std::int64_t step) {
  return {rows + Step{run, step}.row(history.settings) * history.settings.capacity(),
          static_cast<std::size_t>(history.tables[run][step].replicas)};
}

// How many equal blocks would share the replicas as evenly as these do.
double effective_count(std::span<const double> sizes, double replicas) {
  double concentration = 0;
  for (const double size : sizes) concentration += std::pow(size / replicas, 2);
  return 1 / concentration;
}

}  // namespace

std::vector<Table> tables_of(const Settings& settings, std::span<const Row> padded) {
  std::vector<Table> tables(settings.runs);
  for (int run = 0; run < settings.runs; ++run) {
    for (const Row& row : padded.subspan(Step{run}.row(settings), settings.max_steps() + 1)) {
      if (!(row.replicas >= 1)) break;
      tables[run].push_back(row);
    }
  }
  return tables;
}

bool History::well_formed() const {
  const auto all_below = [](std::span<const std::int32_t> values, double end) {
    return std::ranges::all_of(values,
                               [&](std::int32_t value) { return value >= 0 && value < end; });
  };
  for (int run = 0; run < settings.runs; ++run) {
    const Table& table = tables[run];
    if (table.size() < 2 || table.size() != tables.front().size() ||
        table.back().beta != settings.beta)
      return false;
    for (std::int64_t step = 0; step <= last_step(); ++step) {
      if ((step > 0 && !(table[step].beta > table[step - 1].beta)) ||
          table[step].replicas > static_cast<double>(settings.capacity()) ||
          !all_below(levels(run, step), static_cast<double>(settings.lattice().levels())) ||
          !all_below(parents(run, step), step == 0 ? static_cast<double>(settings.replicas)
                                                   : table[step - 1].replicas)) {
        return false;
      }
    }
    for (std::int64_t step = 0; step <= settings.max_steps(); ++step) {
      const std::int64_t first = Step{run, step}.row(settings) * settings.capacity();
      const std::int64_t held = step <= last_step() ? std::ssize(levels(run, step)) : 0;
      for (std::int64_t i = first + held; i < first + settings.capacity(); ++i) {
        if (record.levels[i] != vacant || record.parents[i] != vacant) return false;
      }
    }
  }
  return true;
}

std::span<const std::int32_t> History::levels(int run, std::int64_t step) const {
  return row_of(*this, record.levels, run, step);
}

std::span<const std::int32_t> History::parents(int run, std::int64_t step) const {
  return row_of(*this, record.parents, run, step);
}

std::span<const std::uint32_t> History::spins(std::int64_t slot) const {
  const std::int64_t words = settings.lattice().words();
  return {record.spins + slot * words, static_cast<std::size_t>(words)};
}

Ancestry History::ancestry(int run, std::int64_t first, std::int64_t end) const {
  Ancestry found(last_step() + 1);
  for (auto slot = static_cast<std::int32_t>(first); slot < end; ++slot) {
    const std::vector<std::uint32_t> held = lineage(run, slot);
    for (std::int64_t step = 0; step <= last_step(); ++step)
      found[step][static_cast<std::int32_t>(held[step])] = parents(run, step)[held[step]];
  }
  return found;
}

std::vector<std::uint32_t> History::lineage(int run, std::int64_t slot) const {
  std::vector<std::uint32_t> slots(last_step() + 1, static_cast<std::uint32_t>(slot));
  for (std::int64_t step = last_step(); step > 0; --step)
    slots[step - 1] = parents(run, step)[slots[step]];
  return slots;
}

std::vector<double> History::pooled_histogram() const {
  std::vector<double> counts(settings.lattice().levels());
  for (int run = 0; run < settings.runs; ++run) {
    for (std::int64_t step = 0; step <= last_step(); ++step) {
      for (const std::int32_t level : levels(run, step)) ++counts[level];
    }
  }
  return counts;
}

std::vector<std::uint32_t> History::histogram(int run, std::int64_t step) const {
  std::vector<std::uint32_t> counts(settings.lattice().levels());
  for (const std::int32_t level : levels(run, step)) ++counts[level];
  return counts;
}

void History::trace_founders(
    int run, const std::function<void(std::int64_t, std::span<const std::int32_t>)>& visit) const {
  std::vector<std::int32_t> founders;
  for (std::int64_t step = 0; step <= last_step(); ++step) {
    std::vector<std::int32_t> next(parents(run, step).begin(), parents(run, step).end());
    if (step > 0)
      std::ranges::transform(next, next.begin(),
                             [&](std::int32_t parent) { return founders[parent]; });
    founders = std::move(next);
    visit(step, founders);
  }
}

Estimates History::estimates(int run) const {
  const Table& table = tables[run];
  const lattice::Lattice lattice = settings.lattice();
  const auto sites = static_cast<double>(lattice.sites());
  const std::int64_t last = last_step();

  // A step has two columns: the replicas, and the sum of their weights for the next step. The last
  // step has the replicas and two moments of the energy. Energies are taken from the step's mean.
  Rows blocks(std::min(max_blocks, settings.replicas), std::vector<double>(2 * last + 3));
  trace_founders(run, [&](std::int64_t step, std::span<const std::int32_t> founders) {
    for (std::size_t slot = 0; const std::int32_t level : levels(run, step)) {
      double* sums = &blocks[founders[slot++] * std::ssize(blocks) / settings.replicas][2 * step];
      const double energy =
          static_cast<double>(lattice.energy_of(level)) - sites * table[step].energy;
      sums[0] += 1;
      sums[1] +=
          step == last ? energy : std::exp((table[step].beta - table[step + 1].beta) * energy);
      if (step == last) sums[2] += energy * energy;
    }
  });
  std::vector<Estimate> found =
      jackknife(blocks, [&](std::span<const double> sums) -> std::vector<double> {
        double ln_z = std::numbers::ln2;
        for (std::int64_t step = 0; step < last; ++step) {
          ln_z += std::log(sums[2 * step + 1] / sums[2 * step]) / sites +
                  (table[step].beta - table[step + 1].beta) * table[step].energy;
        }
        const double mean = sums[2 * last + 1] / sums[2 * last];
        const double variance = sums[2 * last + 2] / sums[2 * last] - mean * mean;
        return {ln_z, table[last].energy + mean / sites,
                settings.beta * settings.beta * variance / sites};
      });

  std::vector<double> sizes;
  sizes.reserve(blocks.size());
  for (const std::vector<double>& block : blocks) sizes.push_back(block[2 * last]);
  const double freedom = effective_count(sizes, table[last].replicas) - 1;
  for (Estimate& estimate : found) estimate.freedom = freedom;
  return {found[0], found[1], found[2]};
}

double History::effective_blocks(int run) const {
  std::vector<double> sizes(std::min(max_blocks, settings.replicas));
  trace_founders(run, [&](std::int64_t step, std::span<const std::int32_t> founders) {
    if (step < last_step()) return;
    for (const std::int32_t founder : founders)
      ++sizes[founder * std::ssize(sizes) / settings.replicas];
  });
  return effective_count(sizes, tables[run][last_step()].replicas);
}

}  // namespace reprise::anneal
