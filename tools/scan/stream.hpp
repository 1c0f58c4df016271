// From a FASTA file to text, in memory that grows with neither the file nor the hits.
#pragma once

#include "formats/sequences/hit_list.hpp"
#include "harness/workloads/motif/params.hpp"

namespace reprise::harness::motif_adapter {

struct StreamTotals {
  std::int64_t bases = 0;
  std::int64_t hits = 0;
};

struct Listing {
  HitFormat format = HitFormat::bed;
  bool has_q_values = true;  // Of tsv. They take a second scan.
};

// Uses the GPU if `select_gpu` selects one, or else all cores. Warnings and progress go to standard
// error. `append` is called on another thread.
StreamTotals stream_hits(Params& params, const Listing& listing,
                         const std::function<bool()>& select_gpu, const Append& append);

}  // namespace reprise::harness::motif_adapter
