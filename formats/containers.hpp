// Files of named arrays. Every error is an InputError that names the file.
#pragma once

#include <optional>

#include "harness/core/arrays/layout.hpp"
#include "harness/core/arrays/variable.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// By its first bytes or, for a file that has no signature, its extension. Empty for other binary
// files.
std::optional<FileFormat> format_in(const Path& path);
// By its extension alone.
std::optional<FileFormat> format_named(const Path& path);
// Of "C" or "F", or "row-major" or "column-major". Throws InputError.
bool is_column_major(std::string_view order);
// With its dot.
std::string extension_of(FileFormat format);

// For .npy, .npz, HDF5 and NetCDF. Only headers are read, and the file stays open as long as a
// variable does.
Variables open_variables(const Path& path, FileFormat format);
void write_variable(const Path& path, FileFormat format, const std::string& name,
                    const Array& array);

// Little-endian elements, bare or as one record of Fortran's sequential access.
Variable open_raw(const Path& path, const ArraySpec& spec, bool is_column_major);
// How many bytes of elements it has.
std::int64_t raw_bytes(const Path& path);

}  // namespace reprise::harness
