#pragma once

#include "harness/support/files.hpp"
#include "reference/motif/model.hpp"

namespace reprise::harness::motifs {

struct Matrix {
  std::string id;
  std::string name;
  motif::Counts counts;
};

// A file in JASPAR's or MEME's format. Throws InputError, with the line.
std::vector<Matrix> read_matrices(const Path& path);

// MEME's minimal format. `frequencies` are the background's.
std::string meme_text(const Matrix& matrix, const motif::Column& frequencies, int strands);

}  // namespace reprise::harness::motifs
