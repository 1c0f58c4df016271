// A small annealing on the host, with its record.
#pragma once

#include <vector>

#include "reference/anneal/annealing.hpp"
#include "reference/anneal/serial.hpp"

namespace reprise::test {

struct AnnealTrial {
  explicit AnnealTrial(const anneal::Settings& settings)
      : levels(settings.runs * (settings.max_steps() + 1) * settings.capacity()),
        parents(levels.size()),
        spins(settings.capacity() * settings.lattice().words()) {}

  anneal::Record record() { return {levels.data(), parents.data(), spins.data()}; }

  static AnnealTrial serial(
      const anneal::Settings& settings,
      decltype(reference::make_population)* make = reference::make_population) {
    AnnealTrial trial(settings);
    trial.tables = anneal::run_annealing(settings, *make(settings, trial.record()));
    return trial;
  }

  std::vector<std::int32_t> levels;
  std::vector<std::int32_t> parents;
  std::vector<std::uint32_t> spins;
  std::vector<anneal::Table> tables;
};

}  // namespace reprise::test
