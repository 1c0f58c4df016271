// What a finished annealing recorded, and the errors that follow from its families.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "reference/anneal/annealing.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::anneal {

// At the last temperature, for one site.
struct Estimates {
  Estimate ln_z;
  Estimate energy;
  Estimate specific_heat;
};

// Each run's table, from max_steps + 1 rows for each that are padded with zeros.
std::vector<Table> tables_of(const Settings& settings, std::span<const Row> padded);

struct History {
  Settings settings;
  std::vector<Table> tables;  // As run_annealing returns them.
  Record record;              // In host memory.

  // Whether the tables, levels and parents fit together well enough for the rest to be called, and
  // all other slots are vacant.
  bool well_formed() const;

  // Without the vacant slots.
  std::span<const std::int32_t> levels(int run, std::int64_t step) const;
  std::span<const std::int32_t> parents(int run, std::int64_t step) const;
  std::span<const std::uint32_t> spins(std::int64_t slot) const;
  std::vector<std::uint32_t> histogram(int run, std::int64_t step) const;
  std::int64_t last_step() const { return std::ssize(tables.front()) - 1; }

  // Of the replicas that end in the slots from `first` up to `end`.
  Ancestry ancestry(int run, std::int64_t first, std::int64_t end) const;
  // At each step, the slot of the ancestor of the replica that ends in `slot`.
  std::vector<std::uint32_t> lineage(int run, std::int64_t slot) const;
  // Calls visit(step, each replica's ancestor at step 0) for every step.
  void trace_founders(
      int run, const std::function<void(std::int64_t, std::span<const std::int32_t>)>& visit) const;

  // Families do not interact, so blocks of them are independent, and the errors come from a
  // jackknife over those. The degrees of freedom are those of the blocks that still count.
  Estimates estimates(int run) const;
  // How many of those blocks still count.
  double effective_blocks(int run) const;

  // The replicas at each level, over all runs and steps.
  std::vector<double> pooled_histogram() const;
};

}  // namespace reprise::anneal
