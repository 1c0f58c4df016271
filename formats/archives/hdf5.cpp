#include <hdf5.h>

#include <cstring>
#include <memory>
#include <optional>

#include "formats/archives/libraries.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

// Enough that a block seldom has a compressed chunk unpacked twice.
constexpr std::size_t chunk_cache_bytes = 32 << 20;
constexpr std::size_t chunk_cache_slots = 10007;

template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string cause = "HDF5 failed";
  const auto keep_deepest = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep_deepest, &cause);
  throw InputError(cause.substr(0, cause.find('\n')));
}

// Any of the library's objects.
class Id {
 public:
  Id(hid_t id) : id_(checked(id)) {}  // NOLINT(google-explicit-constructor)
  Id(const Id& other) : id_(other.id_) { H5Iinc_ref(id_); }
  Id& operator=(const Id&) = delete;
  ~Id() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_;
};

std::string member_name(hid_t type, unsigned index) {
  const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, index),
                                                      H5free_memory);
  return name ? name.get() : "";
}

// The library has no complex type. By custom it is a pair of these members.
bool is_complex_pair(hid_t type) {
  if (H5Tget_nmembers(type) != 2 || H5Tget_member_class(type, 0) != H5T_FLOAT) return false;
  const std::string names = member_name(type, 0) + " " + member_name(type, 1);
  return names == "r i" || names == "re im" || names == "real imag";
}

std::optional<DType> dtype_for(hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_ENUM:
    case H5T_INTEGER: {
      if (bytes > 8) return std::nullopt;
      const DType smallest = H5Tget_sign(type) == H5T_SGN_NONE ? DType::u8 : DType::i8;
      return static_cast<DType>(static_cast<int>(smallest) + std::bit_width(bytes - 1));
    }
    case H5T_FLOAT: return bytes == 2 ? DType::f16 : bytes == 4 ? DType::f32 : DType::f64;
    case H5T_COMPOUND:
      if (is_complex_pair(type)) return bytes == 8 ? DType::c64 : DType::c128;
      [[fallthrough]];
    default: return std::nullopt;
  }
}

Id memory_type(DType dtype, const std::string& real = "r", const std::string& imaginary = "i") {
  if (is_complex(dtype)) {
    const Id part = memory_type(dtype == DType::c64 ? DType::f32 : DType::f64);
    const Id pair = H5Tcreate(H5T_COMPOUND, element_bytes(dtype));
    checked(H5Tinsert(pair, real.c_str(), 0, part));
    checked(H5Tinsert(pair, imaginary.c_str(), H5Tget_size(part), part));
    return pair;
  }
  const std::array natives{
      H5T_NATIVE_UINT8, H5T_NATIVE_INT8,   H5T_NATIVE_INT16,  H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
      H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT,
      H5T_NATIVE_FLOAT, H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};  // In the order of DType.
  const Id type = H5Tcopy(natives.at(static_cast<std::size_t>(dtype)));
  if (dtype == DType::f16) {
    checked(H5Tset_fields(type, 15, 10, 5, 0, 10));
    checked(H5Tset_size(type, 2));
    checked(H5Tset_ebias(type, 15));
  }
  return type;
}

Id memory_type_for(hid_t type, DType dtype) {
  return is_complex(dtype) ? memory_type(dtype, member_name(type, 0), member_name(type, 1))
                           : memory_type(dtype);
}

Shape shape_of(hid_t space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> sides(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, sides.data(), nullptr));
  return {sides.begin(), sides.end()};
}

// Those of numbers. Text, such as a date, is no result.
Arrays attributes_of(hid_t object) {
  std::vector<std::string> names;
  const auto note = [](hid_t /*owner*/, const char* name, const H5A_info_t* /*facts*/, void* all) {
    static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return 0;
  };
  checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names));
  Arrays attributes;
  for (const std::string& name : names) {
    const Id attribute = H5Aopen(object, name.c_str(), H5P_DEFAULT);
    const Id type = H5Aget_type(attribute);
    const std::optional<DType> dtype = dtype_for(type);
    if (!dtype) continue;
    const Array values({*dtype, shape_of(Id(H5Aget_space(attribute)))});
    if (values.spec().count() > 0)
      checked(H5Aread(attribute, memory_type_for(type, *dtype), values.data()));
    attributes.emplace(name, values);
  }
  return attributes;
}

// `read` fills a buffer with that many strings of the type.
std::vector<std::string> strings_of(hid_t type, const Shape& shape,
                                    const std::function<herr_t(void*)>& read) {
  const std::int64_t count = ArraySpec{DType::u8, shape}.count();
  if (count == 0) return {};
  if (H5Tis_variable_str(type) <= 0) {
    const Array letters({DType::u8, {count, static_cast<std::int64_t>(H5Tget_size(type))}});
    checked(read(letters.data()));
    return strings_in(letters.bytes(), H5Tget_size(type));
  }
  std::vector<char*> pointers(count);
  checked(read(static_cast<void*>(pointers.data())));
  std::vector<std::string> strings;
  for (char* string : pointers) {
    strings.emplace_back(string == nullptr ? "" : string);
    H5free_memory(string);
  }
  return strings;
}

class Reader {
 public:
  explicit Reader(const Id& file) : file_(file) {}

  Variables read() {
    add_attributes("", attributes_of(Id(H5Gopen2(file_, "/", H5P_DEFAULT))), variables_);
    add_below("", 0);
    return std::move(variables_);
  }

 private:
  // The library's own walk does not follow a link to a group.
  // NOLINTNEXTLINE(misc-no-recursion)
  void add_below(const std::string& prefix, int links_followed) {
    std::vector<std::pair<std::string, H5L_type_t>> links;
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* all) {
      static_cast<decltype(links)*>(all)->emplace_back(name, link->type);
      return 0;
    };
    checked(H5Lvisit_by_name(file_, ("/" + prefix).c_str(), H5_INDEX_NAME, H5_ITER_INC, note,
                             &links, H5P_DEFAULT));
    for (const auto& [last, kind] : links) {
      const std::string name = prefix + last;
      const hid_t opened = H5Oopen(file_, name.c_str(), H5P_DEFAULT);
      if (opened < 0) {
        variables_.push_back({.name = name, .unreadable = "it is a link to nothing"});
        continue;
      }
      const Id object = opened;
      if (H5Iget_type(object) == H5I_DATASET) {
        add_dataset(name, object);
        continue;
      }
      add_attributes(name, attributes_of(object), variables_);
      if (kind == H5L_TYPE_HARD || H5Iget_type(object) != H5I_GROUP) continue;
      if (links_followed == 0) {
        add_below(name + "/", 1);
      } else {
        variables_.push_back({.name = name, .unreadable = "it is a link within a linked group"});
      }
    }
  }

  Variable numbers(const std::string& dataset, const std::string& name, const ArraySpec& spec,
                   const Id& in_memory) const {
    // Opened for each block, as every open dataset would keep a cache.
    const auto read = [=, file = file_](std::int64_t first, std::int64_t count) {
      const Id access = H5Pcreate(H5P_DATASET_ACCESS);
      checked(H5Pset_chunk_cache(access, chunk_cache_slots, chunk_cache_bytes, 1));
      const Id opened = H5Dopen2(file, dataset.c_str(), access);
      const Id stored = H5Dget_space(opened);
      const Box<hsize_t> box(spec.shape, {first, count});
      if (!spec.shape.empty())
        checked(H5Sselect_hyperslab(stored, H5S_SELECT_SET, box.start.data(), nullptr,
                                    box.extent.data(), nullptr));
      const Id wanted =
          H5Screate_simple(static_cast<int>(box.extent.size()), box.extent.data(), nullptr);
      Array values({spec.dtype, {count}});
      checked(H5Dread(opened, in_memory, wanted, stored, H5P_DEFAULT, values.data()));
      return values;
    };
    return {.name = name, .spec = spec, .read = read};
  }

  void add_dataset(const std::string& name, const Id& dataset) {
    const Id type = H5Dget_type(dataset);
    const Shape shape = shape_of(Id(H5Dget_space(dataset)));
    add_units(name, dataset);
    if (const std::optional<DType> dtype = dtype_for(type)) {
      Variable variable = numbers(name, name, {*dtype, shape}, memory_type_for(type, *dtype));
      const Id creation = H5Dget_create_plist(dataset);
      if (hsize_t rows = 0; H5Pget_nfilters(creation) > 0 && H5Pget_chunk(creation, 1, &rows) > 0)
        variable.compressed_rows = static_cast<std::int64_t>(rows);
      return add_with_attributes(std::move(variable), attributes_of(dataset), variables_);
    }
    if (H5Tget_class(type) == H5T_STRING) {
      add_strings(name, dataset, type, type);
    } else if (H5Tget_class(type) == H5T_COMPOUND) {
      for (int index = 0; index < H5Tget_nmembers(type); ++index)
        add_member(name, dataset, type, index);
    } else {
      variables_.push_back({.name = name, .unreadable = "its type is no number, text or record"});
    }
    add_attributes(name, attributes_of(dataset), variables_);
  }

  void add_strings(const std::string& name, hid_t dataset, hid_t string, hid_t in_memory) {
    variables_.push_back(
        of_strings(name, strings_of(string, shape_of(Id(H5Dget_space(dataset))), [&](void* buffer) {
                     return H5Dread(dataset, in_memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
                   })));
  }

  void add_units(const std::string& name, hid_t dataset) {
    if (H5Aexists(dataset, "units") <= 0) return;
    const Id units = H5Aopen(dataset, "units", H5P_DEFAULT);
    const Id type = H5Aget_type(units);
    if (H5Tget_class(type) != H5T_STRING) return;
    variables_.push_back(of_strings(
        name + "@units", strings_of(type, shape_of(Id(H5Aget_space(units))),
                                    [&](void* buffer) { return H5Aread(units, type, buffer); })));
  }

  void add_member(const std::string& path, hid_t dataset, hid_t record, unsigned index) {
    const std::string member = member_name(record, index);
    const std::string name = path + "." + member;
    const Id type = H5Tget_member_type(record, index);
    const auto alone = [&](hid_t inner) {
      Id only = H5Tcreate(H5T_COMPOUND, H5Tget_size(inner));
      checked(H5Tinsert(only, member.c_str(), 0, inner));
      return only;
    };
    if (H5Tget_class(type) == H5T_STRING) return add_strings(name, dataset, type, alone(type));
    const bool is_array = H5Tget_class(type) == H5T_ARRAY;
    const Id element = is_array ? Id(H5Tget_super(type)) : type;
    const std::optional<DType> dtype = dtype_for(element);
    if (!dtype) return variables_.push_back({.name = name, .unreadable = "its type is no number"});
    ArraySpec spec{*dtype, shape_of(Id(H5Dget_space(dataset)))};
    if (!is_array)
      return variables_.push_back(numbers(path, name, spec, alone(memory_type_for(type, *dtype))));

    std::vector<hsize_t> sides(checked(H5Tget_array_ndims(type)));
    checked(H5Tget_array_dims2(type, sides.data()));
    spec.shape.insert(spec.shape.end(), sides.begin(), sides.end());
    const Array values(spec);
    const Id inner = H5Tarray_create2(memory_type_for(element, *dtype),
                                      static_cast<unsigned>(sides.size()), sides.data());
    checked(H5Dread(dataset, alone(inner), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    variables_.push_back(in_memory(name, values));
  }

  Id file_;
  Variables variables_;
};

}  // namespace

Variables open_hdf5(const Path& path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return Reader(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)).read();
}

void write_hdf5(const Path& path, const std::string& name, const Array& array) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Id file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const std::vector<hsize_t> sides(array.spec().shape.begin(), array.spec().shape.end());
  const Id space = H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr);
  const Id type = memory_type(array.spec().dtype);
  const Id with_groups = H5Pcreate(H5P_LINK_CREATE);
  checked(H5Pset_create_intermediate_group(with_groups, 1));
  const Id dataset =
      H5Dcreate2(file, name.c_str(), type, space, with_groups, H5P_DEFAULT, H5P_DEFAULT);
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.data()));
  checked(H5Fflush(file, H5F_SCOPE_LOCAL));
}

}  // namespace reprise::harness
