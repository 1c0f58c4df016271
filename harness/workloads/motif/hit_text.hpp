#pragma once

#include "formats/sequences/fasta.hpp"
#include "harness/workloads/motif/matrices.hpp"
#include "reference/motif/significance.hpp"

namespace reprise::harness::motif_adapter {

enum class HitFormat {
  bed,  // Six columns, with starts from 0 and the score in bits.
  tsv   // FIMO's ten, with starts from 1.
};

class HitWriter {
 public:
  HitWriter(HitFormat format, const motif::Model& model, const std::vector<Matrix>& matrices);

  std::string heading() const;
  // `records` and `text` must cover the hits. Several threads may call this.
  std::string lines(std::span<const motif::Key> keys, std::span<const double> scores,
                    std::span<const FastaRecord> records, const motif::Fragment& text) const;

 private:
  HitFormat format_;
  const motif::Model& model_;
  const std::vector<Matrix>& matrices_;
  std::vector<motif::ScoreTail> tails_;
};

}  // namespace reprise::harness::motif_adapter
