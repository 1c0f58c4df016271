// The files that pass between reprise and a user's program. Errors are InputErrors.
#pragma once

#include <optional>
#include <string>

#include "harness/support/files.hpp"
#include "harness/workload/workload.hpp"

namespace reprise::harness {

// With its extension: .npy, .bin or .txt.
std::string file_name(const std::string& array, FileFormat format);
std::optional<FileFormat> format_of(const Path& path);

void write_array(const Path& path, const Array& array, FileFormat format);

// Gives the array the type and shape of `spec`, if that loses nothing but digits. Axes of length
// one may be there or not.
Array read_array(const Path& path, const ArraySpec& spec, FileFormat format);
Array conform(const Array& array, const ArraySpec& spec);

}  // namespace reprise::harness
