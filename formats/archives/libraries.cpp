#include "formats/archives/libraries.hpp"

#include "harness/core/support/errors.hpp"

void reprise_archive_library(reprise::harness::FileFormat format,
                             reprise::harness::ArchiveLibrary& library) {
  using namespace reprise::harness;
  if constexpr (REPRISE_ZIP) {
    if (format == FileFormat::npz) library = {open_npz, write_npz};
  }
  if constexpr (REPRISE_HDF5) {
    if (format == FileFormat::hdf5) library = {open_hdf5, write_hdf5};
  }
  if constexpr (REPRISE_NETCDF) {
    if (format == FileFormat::netcdf) library = {open_netcdf, write_netcdf};
  }
  if (library.open != nullptr) return;
  const std::string package = format == FileFormat::npz    ? "libzip-dev"
                              : format == FileFormat::hdf5 ? "libhdf5-dev"
                                                           : "libnetcdf-dev";
  throw InputError("this build lacks its library: install " + package + " and build again");
}
