#pragma once

#include "harness/workloads/trg/setup.hpp"

namespace reprise::harness::trg_adapter {

// An SVG file of each observable against what is scanned, with the setup's errors.
std::string scan_plots(const Setup& setup, const std::vector<trg::Observables>& found);

}  // namespace reprise::harness::trg_adapter
