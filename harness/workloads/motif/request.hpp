// From parameters to a model. All of it throws InputError.
#pragma once

#include <optional>

#include "harness/core/workload/parameters.hpp"
#include "harness/workloads/motif/matrices.hpp"
#include "reference/motif/background.hpp"

namespace reprise::harness::motif_adapter {

const std::vector<Parameter>& parameters();

// Refuses the other mode's parameters, and leaves them out of the report. Returns whether to scan.
bool settle_mode(Parameters& parameters);

// Those of `matrices`, or generated ones, of which `matrix` may choose one.
std::vector<Matrix> matrices_of(const Parameters& parameters, std::uint64_t seed);

// A background that is stated, or else the order of one to be learnt from the sequences.
struct BackgroundSource {
  // For a scan, an unset `background` is chosen here.
  BackgroundSource(Parameters& parameters, const std::vector<Matrix>& matrices);

  std::optional<motif::Background> stated;
  int order = 0;
};

motif::Model model_of(const Parameters& parameters, const std::vector<Matrix>& matrices,
                      const motif::Background& background);

// Of the matrices that can have no hit.
std::vector<std::string> warnings_of(const motif::Model& model,
                                     const std::vector<Matrix>& matrices);

// Enough pieces to overlap, each large enough to fill the GPU.
std::int64_t fragment_for(const Parameters& parameters, std::int64_t bases);

// A longer seed rules out more, and takes longer to tabulate.
int seed_length_for(const Parameters& parameters, std::uint64_t bases, std::size_t matrices);

}  // namespace reprise::harness::motif_adapter
