#include "formats/containers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/archives/libraries.hpp"
#include "formats/gzip_file.hpp"
#include "formats/naming.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::int64_t record_marker_bytes = 4;

// A module of its own, as HDF5 and NetCDF take longer to load than most commands take to run.
ArchiveLibrary library_for(FileFormat format) {
  ArchiveLibrary library;
  Module(part_path("formats/archives.so"))
      .find<decltype(reprise_archive_library)>("reprise_archive_library")(format, library);
  return library;
}

}  // namespace

std::optional<FileFormat> format_named(const Path& path) {
  using enum FileFormat;
  static const std::map<std::string, FileFormat> known{
      {".npy", npy},    {".npz", npz},    {".bin", raw},  {".raw", raw},
      {".h5", hdf5},    {".hdf5", hdf5},  {".he5", hdf5}, {".nc", netcdf},
      {".nc4", netcdf}, {".cdf", netcdf}, {".txt", text}, {".csv", text},
      {".tsv", text},   {".dat", text},   {".log", text}, {".out", text}};
  for (const auto& [extension, format] : known) {
    if (same_name(path.extension().string(), extension)) return format;
  }
  return std::nullopt;
}

bool is_column_major(std::string_view order) {
  return index_of_name("order", order, {"C", "F", "row-major", "column-major"}) % 2 == 1;
}

std::string extension_of(FileFormat format) {
  return std::array{".npy", ".bin", ".txt", ".npz", ".h5", ".nc", ".txt"}[static_cast<int>(format)];
}

std::optional<FileFormat> format_in(const Path& path) {
  std::string start(4096, '\0');
  start.resize(open_input(path).read(start.data(), std::ssize(start)).gcount());
  const std::optional<FileFormat> named = format_named(path);
  if (start.starts_with(npy_magic)) return FileFormat::npy;
  if (start.starts_with("\x89HDF")) return named == FileFormat::netcdf ? named : FileFormat::hdf5;
  if (start.starts_with("CDF") && start.size() > 3 && start[3] <= 5) return FileFormat::netcdf;
  if (named && named != FileFormat::text) return named;
  if (without_gz(path) != path) {
    start.resize(4096);
    start.resize(GzipFile(path).read(start).size());
  }
  const auto is_binary = [](unsigned char byte) {
    return byte < '\b' || (byte > '\r' && byte < '\033');
  };
  return std::ranges::any_of(start, is_binary) ? std::nullopt : std::optional(FileFormat::text);
}

Variables open_variables(const Path& path, FileFormat format) {
  if (format == FileFormat::npy) {
    const ArrayFile file(path);
    return {{.spec = file.spec(),
             .is_column_major = file.is_column_major(),
             .read = std::bind_front(&ArrayFile::read_stored, file)}};
  }
  open_input(path);
  Variables variables = naming("read", path, [&] { return library_for(format).open(path); });
  for (Variable& variable : variables) {
    variable.read = [read = variable.read, path](std::int64_t first, std::int64_t count) {
      return naming("read", path, [&] { return read(first, count); });
    };
  }
  return variables;
}

void write_variable(const Path& path, FileFormat format, const std::string& name,
                    const Array& array) {
  const Array plain = array.spec().dtype == DType::bf16 ? array.converted(DType::f32) : array;
  if (format == FileFormat::npy) return write_npy(path, plain);
  naming("write", path, [&] { library_for(format).write(path, name, plain); });
}

// A record has its length before and after it.
std::int64_t raw_bytes(const Path& path) {
  std::ifstream file = open_input(path);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  std::int32_t before = -1;
  std::int32_t after = -1;
  file.read(reinterpret_cast<char*>(&before), record_marker_bytes);
  file.seekg(-record_marker_bytes, std::ios::end)
      .read(reinterpret_cast<char*>(&after), record_marker_bytes);
  return before > 0 && before == after && before == size - 2 * record_marker_bytes ? before : size;
}

Variable open_raw(const Path& path, const ArraySpec& spec, bool is_column_major) {
  const std::int64_t inner = raw_bytes(path);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  if (size != spec.bytes() && inner != spec.bytes()) {
    throw InputError(fmt::format("cannot use '{}': it has {} bytes, and {} needs {}", path.string(),
                                 size, spec.text(), spec.bytes()));
  }
  const auto read = [=, offset = (size - spec.bytes()) / 2](std::int64_t first,
                                                            std::int64_t count) {
    Array values({spec.dtype, {count}});
    if (!open_input(path)
             .seekg(offset + first * element_bytes(spec.dtype))
             .read(values.data(), values.spec().bytes()))
      throw InputError(fmt::format("cannot read '{}': it is cut off", path.string()));
    return values;
  };
  return {.spec = spec, .is_column_major = is_column_major, .read = read};
}

}  // namespace reprise::harness
