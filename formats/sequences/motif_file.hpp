// Matrices of DNA motifs.
#pragma once

#include <array>
#include <optional>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

using BaseCounts = std::array<double, 4>;  // Of A, C, G and T.

struct MotifMatrix {
  std::string id;
  std::string name;
  std::vector<BaseCounts> counts;        // For each position.
  std::optional<BaseCounts> background;  // The frequencies that its file states.
};

// In any of the formats of docs/files.md, which is told from the text. Frequencies become counts.
// Throws InputError, with the line.
std::vector<MotifMatrix> read_motifs(const Path& path, std::size_t most_matrices,
                                     std::size_t most_positions);

// MEME's Markov background: a word and its frequency on each line, for all words up to some length.
// The result has those of each length in turn, in alphabetical order. Throws InputError.
std::vector<std::vector<double>> read_word_frequencies(const Path& path, std::size_t longest_word);

// MEME's minimal format. `frequencies` are the background's.
std::string meme_text(const MotifMatrix& matrix, const BaseCounts& frequencies, int strands);

}  // namespace reprise::harness
