// Matrices of DNA motifs.
#pragma once

#include <array>

#include "harness/support/files.hpp"

namespace reprise::harness {

using BaseCounts = std::array<double, 4>;  // Of A, C, G and T.

struct MotifMatrix {
  std::string id;
  std::string name;
  std::vector<BaseCounts> counts;  // For each position.
};

// In any of the formats of docs/files.md, which is told from the text. Frequencies become counts.
// Throws InputError, with the line.
std::vector<MotifMatrix> read_motifs(const Path& path, std::size_t most_matrices,
                                     std::size_t most_positions);

// MEME's minimal format. `frequencies` are the background's.
std::string meme_text(const MotifMatrix& matrix, const BaseCounts& frequencies, int strands);

}  // namespace reprise::harness
