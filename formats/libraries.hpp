// The formats that need a library. Each is defined only in a build that has it.
#pragma once

#include <functional>

#include "formats/variable.hpp"
#include "harness/arrays/npy_header.hpp"
#include "harness/support/files.hpp"

namespace reprise::harness {

Variables open_hdf5(const Path& path);
Variables open_netcdf(const Path& path);
Variables open_npz(const Path& path);

void write_hdf5(const Path& path, const std::string& name, const Array& array);
void write_netcdf(const Path& path, const std::string& name, const Array& array);
void write_npz(const Path& path, const std::string& name, const Array& array);

}  // namespace reprise::harness
