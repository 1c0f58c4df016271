// The problem of discovery: many short sequences, each with at most one site of an unknown motif.
#pragma once

#include "reference/motif/model.hpp"

namespace reprise::motif {

inline constexpr int max_discovered_width = 32;
inline constexpr int max_shift = 3;
// Keeps the product of a window's probabilities from underflowing.
inline constexpr double least_probability = 1e-9;

// 2 start + strand, with the start counted within its sequence.
using Site = std::int32_t;
inline constexpr Site no_site = -1;

// In the memory of the processor that samples.
struct Peaks {
  int count = 0;
  const std::int64_t* starts = nullptr;  // And the end. A no_base closes each sequence.
  const std::uint8_t* bases = nullptr;
  // For each position: the prior probability of a site there on one strand, over the probability
  // of its word in the background. 0 where no window fits.
  const double* odds = nullptr;
};

// The random stream is Philox, keyed by the seed, of the counter (chain, sweep, index, purpose).
// Purpose 0 draws the site of sequence `index`. Purpose 1 + k is attempt k at the gamma variate of
// cell index % 64 of the group that column index / 64 leads.
inline constexpr const char* sampler_stream = "philox4x32-7/motif/1";

struct Sampling {
  int width = 12;
  int strands = 2;
  int sweeps = 200;
  int period = 10;  // Of the sweeps that try shifts and, in the second half, regroup. 0 for never.
  double pseudocount = 0.25;
  double site_share = 0.9;     // The prior probability that a sequence has a site.
  double sampled_share = 0.8;  // Of the sequences, in each sweep. The rest take their best sites.
  double dependence = 0.2;     // Columns that depend on each other by more than this are grouped.
  double log_p[4] = {};        // ln of the background of order 0.
  std::uint64_t seed = 0;
};

// The motif of one sweep. A group is one to three columns, and is led by its first.
struct Motif {
  std::int32_t leaders[max_discovered_width];
  double cells[max_discovered_width][64];  // By leader, then by bases with the leader's lowest.
};

// Student's t with three degrees of freedom, in bins of `step` bases, about each summit.
struct SummitPrior {
  std::span<const double> summits;  // Offsets within the sequences. If empty, the prior is flat.
  double step = 25;
};

std::vector<double> window_odds(std::span<const std::uint8_t> bases,
                                std::span<const std::int64_t> starts, const Background& background,
                                const SummitPrior& prior, const Sampling& sampling);

}  // namespace reprise::motif
