#pragma once

#include "formats/sequences/fasta.hpp"
#include "reference/motif/model.hpp"

namespace reprise::harness::motif_adapter {

struct Chunk {
  static constexpr std::int64_t fresh_bases = 1 << 24;
  static constexpr std::int64_t overlap = motif::max_width + motif::max_order;
  // The bytes that each_chunk needs: for this chunk and the next.
  static constexpr std::int64_t room = 2 * (overlap + fresh_bases);

  motif::Fragment fragment;
  std::vector<FastaRecord> records;  // They cover it.
};

// Visits the chunks of a FASTA file in order, while other threads read the next.
void each_chunk(const Path& path, std::uint8_t* room,
                const std::function<void(const Chunk&)>& visit);

}  // namespace reprise::harness::motif_adapter
