// How far rounding decides a result.
#pragma once

#include "reference/trg/probes.hpp"
#include "reference/trg/serial.hpp"

namespace reprise::trg {

// Runs of the same network in T's precision, each in a random basis of its bonds.
template <class T>
std::vector<Outcome> outcomes_in_random_gauges(const Network<double>& network,
                                               const Schedule& schedule, int count,
                                               std::uint64_t seed) {
  const std::vector<double> tensors = reference::site_tensors(schedule.first, network);
  std::vector<Outcome> outcomes(count);
  for (Outcome& outcome : outcomes) {
    const std::vector<double> turned = in_random_gauge(schedule.first, tensors, seed++);
    const std::vector<T> rounded(turned.begin(), turned.end());
    outcome = reference::Hotrg<T>(schedule).run({network.impurities, rounded});
  }
  return outcomes;
}

}  // namespace reprise::trg
