// Where motifs occur, as text.
#pragma once

#include <fmt/format.h>

#include "formats/sequences/fasta.hpp"
#include "formats/sequences/motif_file.hpp"

namespace reprise::harness {

enum class HitFormat {
  bed,  // Six columns, with starts from 0 and the score in bits.
  tsv   // FIMO's ten, with starts from 1.
};

struct MotifHit {
  const MotifMatrix& matrix;
  std::int64_t position = 0;  // In all records together.
  bool is_minus = false;
  double score = 0;
  // These three are written only to tsv.
  double p_value = 0;
  double q_value = 0;                    // NaN leaves its cell empty.
  const std::uint8_t* window = nullptr;  // The matrix's width of bases, on the plus strand.
};

std::string hit_heading(HitFormat format);
// `records` must cover the hit.
void append_hit(fmt::memory_buffer& out, HitFormat format, const MotifHit& hit,
                std::span<const FastaRecord> records);

}  // namespace reprise::harness
