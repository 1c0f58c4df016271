// The physics at each point of a case, from an implementation's outputs.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/workloads/trg/setup.hpp"

namespace reprise::harness::trg_adapter {

// For each point, by the observable's name. Empty if they were not estimated.
using ScanErrors = std::vector<std::map<std::string, double>>;

// The discarded weights of a run, each times its move's weight in ln Z/V, and the temperature.
double truncation_error(const Setup& setup, const Arrays& outputs, std::int64_t run);

// By name, in the order of a table's columns.
std::vector<std::pair<std::string, double>> observables_at(const Setup& setup,
                                                           const Arrays& outputs,
                                                           std::int64_t point);

// scan.csv, and for several points, scan.svg.
std::map<std::string, std::string> scan_files(const Setup& setup, const Arrays& outputs,
                                              const ScanErrors& errors);

}  // namespace reprise::harness::trg_adapter
