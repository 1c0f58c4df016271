#include <hdf5.h>

#include <cstring>
#include <memory>
#include <optional>

#include "formats/libraries.hpp"
#include "harness/support/errors.hpp"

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

// Those of numbers. Text, such as a date or a unit, is no result.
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

// Each string ends with a zero.
std::string strings_of(hid_t dataset, hid_t type) {
  const Id space = H5Dget_space(dataset);
  const Shape shape = shape_of(space);
  if (H5Tis_variable_str(type) <= 0) {
    Shape with_letters = shape;
    with_letters.push_back(static_cast<std::int64_t>(H5Tget_size(type)));
    std::string text(ArraySpec{DType::u8, with_letters}.count(), '\0');
    if (!text.empty()) checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
    return text;
  }
  std::vector<char*> strings(ArraySpec{DType::u8, shape}.count());
  if (!strings.empty())
    checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, strings.data()));
  std::string text;
  for (char* string : strings) {
    text.append(string == nullptr ? "" : string) += '\0';
    H5free_memory(string);
  }
  return text;
}

class Reader {
 public:
  explicit Reader(const Id& file) : file_(file) {}

  Variables read() {
    std::vector<std::string> names;
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* all) {
      if (link->type == H5L_TYPE_HARD || link->type == H5L_TYPE_EXTERNAL)
        static_cast<std::vector<std::string>*>(all)->emplace_back(name);
      return 0;
    };
    checked(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &names));
    add_attributes("", attributes_of(Id(H5Gopen2(file_, "/", H5P_DEFAULT))), variables_);
    for (const std::string& name : names) {
      const Id object = H5Oopen(file_, name.c_str(), H5P_DEFAULT);
      H5L_info_t link{};
      checked(H5Lget_info(file_, name.c_str(), &link, H5P_DEFAULT));
      if (H5Iget_type(object) == H5I_DATASET) {
        add_dataset(name, object);
      } else if (link.type == H5L_TYPE_EXTERNAL) {
        variables_.push_back({.name = name, .unreadable = "it is a group in another file"});
      } else {
        add_attributes(name, attributes_of(object), variables_);
      }
    }
    return std::move(variables_);
  }

 private:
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
    if (const std::optional<DType> dtype = dtype_for(type)) {
      Variable variable = numbers(name, name, {*dtype, shape}, memory_type_for(type, *dtype));
      const Id creation = H5Dget_create_plist(dataset);
      if (hsize_t rows = 0; H5Pget_nfilters(creation) > 0 && H5Pget_chunk(creation, 1, &rows) > 0)
        variable.compressed_rows = static_cast<std::int64_t>(rows);
      return add_with_attributes(std::move(variable), attributes_of(dataset), variables_);
    }
    if (H5Tget_class(type) == H5T_STRING) {
      variables_.push_back(of_text(name, strings_of(dataset, type)));
    } else if (H5Tget_class(type) == H5T_COMPOUND) {
      for (int index = 0; index < H5Tget_nmembers(type); ++index)
        add_member(name, shape, type, index);
    } else {
      variables_.push_back({.name = name, .unreadable = "its type is no number, text or record"});
    }
    add_attributes(name, attributes_of(dataset), variables_);
  }

  void add_member(const std::string& dataset, const Shape& shape, hid_t record, unsigned index) {
    const std::string member = member_name(record, index);
    const Id type = H5Tget_member_type(record, index);
    const std::optional<DType> dtype = dtype_for(type);
    if (!dtype)
      return variables_.push_back(
          {.name = dataset + "." + member, .unreadable = "its type is no number"});
    const Id alone = H5Tcreate(H5T_COMPOUND, element_bytes(*dtype));
    checked(H5Tinsert(alone, member.c_str(), 0, memory_type_for(type, *dtype)));
    variables_.push_back(numbers(dataset, dataset + "." + member, {*dtype, shape}, alone));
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
  const Id dataset =
      H5Dcreate2(file, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.data()));
  checked(H5Fflush(file, H5F_SCOPE_LOCAL));
}

}  // namespace reprise::harness
