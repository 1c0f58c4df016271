// Matrix Market files, dense or sparse, read as one dense matrix of f64 or c128.
#pragma once

#include <cstdint>
#include <string>

#include "harness/core/arrays/array.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

class MatrixMarketFile {
 public:
  // By its extension or its first line.
  static bool recognises(const Path& path);

  // Reads as far as the sizes. Every error names the file and the line.
  explicit MatrixMarketFile(Path path);

  const ArraySpec& spec() const { return spec_; }

  // Repeated entries of a sparse file are added. NaN and infinity are refused.
  Array read() const;

 private:
  class Lines;
  enum class Symmetry { general, symmetric, skew, hermitian };

  void read_header(Lines& lines);
  void read_entries(Lines& lines, const Array& matrix) const;

  Path path_;
  ArraySpec spec_;
  bool sparse_ = false;
  int numbers_per_value_ = 1;
  Symmetry symmetry_ = Symmetry::general;
  std::int64_t entries_ = 0;
};

}  // namespace reprise::harness
