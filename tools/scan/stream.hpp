// From a FASTA file to text, in memory that grows with neither the file nor the hits.
#pragma once

#include "formats/sequences/hit_list.hpp"
#include "harness/workloads/motif/params.hpp"

namespace reprise::harness::motif_adapter {

struct StreamTotals {
  std::int64_t bases = 0;
  std::int64_t hits = 0;
};

// Uses the selected GPU, or else all cores. Warnings and progress go to standard error.
StreamTotals stream_hits(Params& params, HitFormat format, bool on_gpu, const Append& append);

}  // namespace reprise::harness::motif_adapter
