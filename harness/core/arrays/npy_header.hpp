// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <bit>
#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

#include "harness/core/arrays/array.hpp"

namespace reprise::harness {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::uint32_t max_npy_header_bytes = 65535;
inline constexpr std::size_t max_npy_dimensions = 64;

// How elements lie in a file.
struct Storage {
  bool fortran_order = false;
  std::endian byte_order = std::endian::little;
};

struct NpyHeader {
  ArraySpec spec;
  Storage storage;
  bool long_double = false;  // Each FP64 number of `spec` is stored as one.
};

// Reads what follows the magic string, and leaves `file` at the first element. Throws InputError.
NpyHeader read_npy_header(std::istream& file);

// Everything before the first element.
std::string format_npy_header(const NpyHeader& header);

// A whole file.
inline std::string npy_of(const Array& array) {
  return format_npy_header({array.spec()}).append(array.bytes());
}

}  // namespace reprise::harness
