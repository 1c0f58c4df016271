// The outputs of a population annealing, and the errors that follow from its families.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "harness/core/workload/workload.hpp"
#include "reference/anneal/annealing.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::harness::anneal_adapter {

inline constexpr std::int64_t table_columns = sizeof(anneal::Row) / sizeof(double);

Specs output_specs(const anneal::Settings& settings);

// At the last temperature, for one site.
struct Estimates {
  Estimate ln_z;
  Estimate energy;
  Estimate specific_heat;
};

class Outcome {
 public:
  // The arrays may be longer than these settings need.
  Outcome(const anneal::Settings& settings, const Arrays& outputs);

  // Whether the tables, levels and parents fit together well enough for the rest to be called.
  bool well_formed() const;

  // Without the vacant slots.
  std::span<const std::int32_t> levels(int run, std::int64_t step) const;
  std::span<const std::int32_t> parents(int run, std::int64_t step) const;
  std::span<const std::uint32_t> spins(std::int64_t slot) const;
  std::vector<std::uint32_t> histogram(int run, std::int64_t step) const;
  std::int64_t last_step() const { return std::ssize(tables.front()) - 1; }

  // Calls visit(step, each replica's ancestor at step 0) for every step.
  void trace_founders(
      int run, const std::function<void(std::int64_t, std::span<const std::int32_t>)>& visit) const;

  // Families do not interact, so blocks of them are independent, and the errors come from a
  // jackknife over those. The degrees of freedom are those of the blocks that still count.
  Estimates estimates(int run) const;

  anneal::Settings settings;
  std::vector<anneal::Table> tables;

 private:
  std::span<const std::int32_t> row_of(const char* name, int run, std::int64_t step) const;

  const Arrays& outputs_;
};

// CSV by file name. Reweighting makes `passes` passes, and is evaluated at `points` temperatures.
std::map<std::string, std::string> make_tables(const Outcome& outcome, int passes,
                                               std::int64_t points);

// Repeats the resampling of every step, and the sweeps of the ancestors of these final slots.
std::vector<Check> audit(const Outcome& outcome, const Units& slots);

}  // namespace reprise::harness::anneal_adapter
