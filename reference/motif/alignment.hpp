// What the sites of one chain say about the motif.
#pragma once

#include "reference/motif/peaks.hpp"

namespace reprise::motif {

// The counts of one group's cells.
using Cells = std::vector<int>;

class Alignment {
 public:
  Alignment(const Peaks& peaks, const Sampling& sampling, std::span<const Site> sites)
      : peaks_(peaks), sampling_(sampling), sites_(sites) {}

  // Columns may lie beyond the motif. A site that has no base in one of them is left out.
  Cells count(std::span<const int> columns) const;
  Cells count_group(std::span<const std::int32_t> leaders, int leader) const;
  Counts matrix() const;

  // The move along the motif, from -max_shift to max_shift, that explains the most.
  int best_shift() const;
  // Pairs and triples of dependent columns, the strongest first.
  void group(std::span<std::int32_t> leaders) const;
  // ln of the probability of these sites and the sequences, with the motif integrated out, over
  // that of the sequences in the background alone.
  double log_posterior(std::span<const std::int32_t> leaders) const;

 private:
  double log_evidence(const Cells& cells) const;

  const Peaks& peaks_;
  const Sampling& sampling_;
  std::span<const Site> sites_;
};

}  // namespace reprise::motif
