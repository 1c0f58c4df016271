// The outputs of multicanonical sampling, and what follows from them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/core/workload/workload.hpp"
#include "reference/muca/sampling.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::harness::muca_adapter {

Specs output_specs(const muca::Settings& settings);
// All outputs but the spins. Without convergence, ln_g is NaN.
Arrays to_arrays(const muca::Settings& settings, const muca::Result& result);

// The rows of `histograms` or `blocks` that hold counts.
Rows counted_rows(const Array& histograms);

// ln Z, energy and specific heat at each beta in turn. Errors need a production run.
std::vector<Estimate> thermodynamics_at(const muca::Settings& settings, const Arrays& outputs,
                                        std::span<const double> betas);

// CSV by file name.
std::map<std::string, std::string> make_tables(const muca::Settings& settings,
                                               const Arrays& outputs,
                                               std::span<const double> betas);

}  // namespace reprise::harness::muca_adapter
