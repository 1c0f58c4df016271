#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <memory>

#include "formats/archives/libraries.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

constexpr std::array<std::pair<nc_type, DType>, 11> types{{{NC_BYTE, DType::i8},
                                                           {NC_SHORT, DType::i16},
                                                           {NC_INT, DType::i32},
                                                           {NC_INT64, DType::i64},
                                                           {NC_UBYTE, DType::u8},
                                                           {NC_USHORT, DType::u16},
                                                           {NC_UINT, DType::u32},
                                                           {NC_UINT64, DType::u64},
                                                           {NC_FLOAT, DType::f32},
                                                           {NC_DOUBLE, DType::f64},
                                                           {NC_CHAR, DType::u8}}};

void check(int status) {
  if (status != NC_NOERR) throw InputError(nc_strerror(status));
}

std::optional<DType> dtype_for(nc_type type) {
  const auto* found = std::ranges::find(types, type, &std::pair<nc_type, DType>::first);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

struct File {
  File() = default;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (id >= 0) nc_close(id);
  }

  int id = -1;
};

// The library would take some names for addresses on a network.
std::string local_name(const Path& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

// Those of numbers. Text, such as a history, is no result.
Arrays attributes_of(int group, int variable) {
  int count = 0;
  check(nc_inq_varnatts(group, variable, &count));
  Arrays attributes;
  for (int index = 0; index < count; ++index) {
    Name name{};
    nc_type type = NC_NAT;
    std::size_t length = 0;
    check(nc_inq_attname(group, variable, index, name.data()));
    check(nc_inq_att(group, variable, name.data(), &type, &length));
    const std::optional<DType> dtype = dtype_for(type);
    if (!dtype || type == NC_CHAR || length == 0) continue;
    const Array values({*dtype, {static_cast<std::int64_t>(length)}});
    check(nc_get_att(group, variable, name.data(), values.data()));
    attributes.emplace(name.data(), values);
  }
  return attributes;
}

std::vector<std::string> strings_of(int group, int variable, nc_type type, const Shape& shape) {
  const std::int64_t count = ArraySpec{DType::u8, shape}.count();
  if (count == 0) return {};
  if (type == NC_CHAR) {
    std::string letters(count, '\0');
    check(nc_get_var_text(group, variable, letters.data()));
    return strings_in(letters, shape.empty() ? 1 : shape.back());
  }
  std::vector<char*> pointers(count);
  check(nc_get_var_string(group, variable, pointers.data()));
  std::vector<std::string> strings;
  strings.reserve(count);
  for (const char* string : pointers) strings.emplace_back(string == nullptr ? "" : string);
  nc_free_string(pointers.size(), pointers.data());
  return strings;
}

void add_units(int group, int variable, const std::string& name, Variables& all) {
  nc_type type = NC_NAT;
  std::size_t length = 0;
  if (nc_inq_att(group, variable, "units", &type, &length) != NC_NOERR || type != NC_CHAR) return;
  std::string units(length, '\0');
  check(nc_get_att_text(group, variable, "units", units.data()));
  all.push_back(of_strings(name + "@units", {units}));
}

Variable open_variable(const std::shared_ptr<File>& file, int group, int id,
                       const std::string& prefix) {
  Name name{};
  nc_type type = NC_NAT;
  int rank = 0;
  std::array<int, NC_MAX_VAR_DIMS> dimensions{};
  check(nc_inq_var(group, id, name.data(), &type, &rank, dimensions.data(), nullptr));
  Variable variable{.name = prefix + name.data()};
  for (const int dimension : std::span(dimensions).first(rank)) {
    std::size_t length = 0;
    check(nc_inq_dim(group, dimension, name.data(), &length));
    variable.axis_names.emplace_back(name.data());
    variable.spec.shape.push_back(static_cast<std::int64_t>(length));
  }
  std::array<std::size_t, NC_MAX_VAR_DIMS> chunk{};
  if (int deflates = 0; nc_inq_var_deflate(group, id, nullptr, &deflates, nullptr) == NC_NOERR &&
                        deflates != 0 &&
                        nc_inq_var_chunking(group, id, nullptr, chunk.data()) == NC_NOERR)
    variable.compressed_rows = static_cast<std::int64_t>(chunk[0]);
  if (type == NC_STRING || type == NC_CHAR)
    return of_strings(variable.name, strings_of(group, id, type, variable.spec.shape));
  const std::optional<DType> dtype = dtype_for(type);
  if (!dtype) return {.name = variable.name, .unreadable = "its type is no number or text"};
  variable.spec.dtype = *dtype;
  // The classic format has no unsigned types, and says so in an attribute.
  if (std::size_t length = 0; *dtype >= DType::i8 && *dtype <= DType::i64 &&
                              nc_inq_attlen(group, id, "_Unsigned", &length) == NC_NOERR &&
                              length == std::string_view("true").size())
    variable.spec.dtype = dtype_named(fmt::format("u{}", 8 * element_bytes(*dtype)));
  variable.fills = {NC_FILL_DOUBLE};  // What is read where nothing was written.
  variable.read = [file, group, id, spec = variable.spec](std::int64_t first, std::int64_t count) {
    const Box<std::size_t> box(spec.shape, {first, count});
    Array values({spec.dtype, {count}});
    check(spec.shape.empty()
              ? nc_get_var(group, id, values.data())
              : nc_get_vara(group, id, box.start.data(), box.extent.data(), values.data()));
    return values;
  };
  return variable;
}

void add_group(const std::shared_ptr<File>& file, int group, const std::string& path,
               Variables& all) {
  const std::string prefix = path.empty() ? "" : path + "/";
  add_attributes(path, attributes_of(group, NC_GLOBAL), all);
  int count = 0;
  check(nc_inq_nvars(group, &count));
  for (int id = 0; id < count; ++id) {
    const Variable variable = open_variable(file, group, id, prefix);
    add_with_attributes(variable, attributes_of(group, id), all);
    add_units(group, id, variable.name, all);
  }
  check(nc_inq_grps(group, &count, nullptr));
  std::vector<int> groups(count);
  check(nc_inq_grps(group, nullptr, groups.data()));
  for (const int inner : groups) {
    Name name{};
    check(nc_inq_grpname(inner, name.data()));
    add_group(file, inner, prefix + name.data(), all);
  }
}

}  // namespace

Variables open_netcdf(const Path& path) {
  const auto file = std::make_shared<File>();
  int id = 0;
  check(nc_open(local_name(path).c_str(), NC_NOWRITE, &id));
  file->id = id;
  Variables variables;
  add_group(file, id, "", variables);
  // In a classic file, the library reads zeros past the end.
  int kind = 0;
  check(nc_inq_format(id, &kind));
  double bytes = 0;
  for (const Variable& variable : variables)
    bytes += variable.packing_step > 0 ? 0 : static_cast<double>(variable.spec.bytes());
  if (kind != NC_FORMAT_NETCDF4 && kind != NC_FORMAT_NETCDF4_CLASSIC &&
      bytes > static_cast<double>(std::filesystem::file_size(path)))
    throw InputError("it is cut off");
  return variables;
}

void write_netcdf(const Path& path, const std::string& name, const Array& array) {
  const DType dtype = array.spec().dtype == DType::boolean ? DType::u8 : array.spec().dtype;
  const auto* type = std::ranges::find(types, dtype, &std::pair<nc_type, DType>::second);
  if (type == types.end()) throw InputError(fmt::format("NetCDF has no {}", name_of(dtype)));
  File file;
  int id = 0;
  check(nc_create(local_name(path).c_str(), NC_NETCDF4 | NC_CLOBBER, &id));
  file.id = id;
  std::vector<int> dimensions;
  for (const std::int64_t side : array.spec().shape) {
    const std::string axis = fmt::format("{}_{}", name, dimensions.size());
    check(nc_def_dim(id, axis.c_str(), side, &dimensions.emplace_back()));
  }
  int variable = 0;
  check(nc_def_var(id, name.c_str(), type->first, static_cast<int>(dimensions.size()),
                   dimensions.data(), &variable));
  check(nc_put_var(id, variable, array.data()));
  check(nc_sync(id));
}

}  // namespace reprise::harness
