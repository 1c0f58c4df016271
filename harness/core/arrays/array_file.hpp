// Arrays on disk: .npy, or raw little-endian elements. Every error names the file.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/core/arrays/array.hpp"
#include "harness/core/arrays/npy_header.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

class ArrayFile {
 public:
  // Reads the header alone, and checks the file's length against it. With `raw_dtype`, a file
  // that is not .npy is taken as a vector of that type.
  explicit ArrayFile(Path path, std::optional<DType> raw_dtype = std::nullopt);

  const ArraySpec& spec() const { return header_.spec; }

  // In C order and this machine's byte order, however the file has it. Long doubles are rounded.
  Array read() const;

  bool is_column_major() const { return header_.storage.fortran_order; }
  // A list of some elements, in the file's order.
  Array read_stored(std::int64_t first, std::int64_t count) const;

  // As read(), but refuses long doubles, and NaN and infinity, naming the first.
  Array read_finite() const;

  // As read_finite(), with integers and booleans as FP64. Refuses one that FP64 may have rounded.
  Array read_as_floating_point() const;

 private:
  void inspect(std::istream& file, std::optional<DType> raw_dtype);

  Path path_;
  NpyHeader header_;
  std::int64_t offset_ = 0;
};

// A list of the elements whose bytes `fill` reads, in this machine's types.
Array read_npy_elements(const NpyHeader& header, std::int64_t count,
                        const std::function<void(char* into, std::int64_t bytes)>& fill);

// From one byte order to the other.
void swap_bytes(const Array& array);

// BF16, which NumPy lacks, is written as FP32.
void write_npy(const Path& path, const Array& array, Storage storage = {});

}  // namespace reprise::harness
