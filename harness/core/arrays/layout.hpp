#pragma once

#include <optional>
#include <string>

namespace reprise::harness {

// Of a file of results. A `verbatim` one is held as its bytes.
enum class FileFormat { npy, raw, text, npz, hdf5, netcdf, verbatim };

// How an array lies in a file.
struct Layout {
  FileFormat format = FileFormat::npy;
  std::string file;      // Empty: the array's name, with the format's extension.
  std::string variable;  // Within the file. Empty: the array's name, or the only one.
  std::optional<bool> is_column_major;  // By default, only raw files and lists in text are.
};

}  // namespace reprise::harness
