// The formats that need a library. Each is defined only in a build that has it.
#pragma once

#include <functional>

#include "harness/core/arrays/layout.hpp"
#include "harness/core/arrays/npy_header.hpp"
#include "harness/core/arrays/variable.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

struct ArchiveLibrary {
  Variables (*open)(const Path&) = nullptr;
  void (*write)(const Path&, const std::string&, const Array&) = nullptr;
};

Variables open_hdf5(const Path& path);
Variables open_netcdf(const Path& path);
Variables open_npz(const Path& path);

void write_hdf5(const Path& path, const std::string& name, const Array& array);
void write_netcdf(const Path& path, const std::string& name, const Array& array);
void write_npz(const Path& path, const std::string& name, const Array& array);

}  // namespace reprise::harness

// The module's entry. Throws InputError if the build lacks the format's library.
extern "C" void reprise_archive_library(reprise::harness::FileFormat format,
                                        reprise::harness::ArchiveLibrary& library);
