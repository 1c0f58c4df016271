// MetaImage: lines of KEY = value, the last of which says where the voxels are.

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <zlib.h>

#include <cmath>
#include <map>

#include "harness/arrays/array_file.hpp"
#include "harness/images/formats.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/workload/lists.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t max_header_bytes = 1 << 16;
constexpr double cube_tolerance = 1e-3;

class Header {
 public:
  explicit Header(const Path& path) {
    std::string text(max_header_bytes, '\0');
    text.resize(open_input(path).read(text.data(), std::ssize(text)).gcount());
    std::size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    while (start < text.size() && !has("ElementDataFile")) {
      const std::size_t end = std::min(text.find('\n', start), text.size());
      add(text.substr(start, end - start));
      start = end + 1;
    }
    bytes = static_cast<std::int64_t>(start);
  }

  bool has(const std::string& key) const { return values_.contains(boost::to_lower_copy(key)); }
  std::string text(const std::string& key) const {
    if (!has(key)) throw InputError("its header has no " + key);
    return values_.at(boost::to_lower_copy(key));
  }
  Value value(const std::string& key, ParameterType type) const {
    return parse_value({.name = key, .type = type}, text(key));
  }
  bool flag(const std::string& key, bool unset = false) const {
    return has(key) ? std::get<bool>(value(key, ParameterType::boolean)) : unset;
  }
  std::int64_t integer(const std::string& key, std::int64_t unset) const {
    return has(key) ? std::get<std::int64_t>(value(key, ParameterType::integer)) : unset;
  }

  std::int64_t bytes = 0;

 private:
  void add(const std::string& line) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) return;
    const std::string key = boost::trim_copy(line.substr(0, equals));
    const std::string value = boost::trim_copy(line.substr(equals + 1));
    const auto [kept, is_new] = values_.emplace(boost::to_lower_copy(key), value);
    if (!is_new && kept->second != value) throw InputError("its header sets " + key + " twice");
  }

  std::map<std::string, std::string> values_;
};

ArraySpec spec_of(const Header& header) {
  static const std::vector<std::string> names{"MET_CHAR", "MET_UCHAR", "MET_SHORT", "MET_USHORT",
                                              "MET_INT",  "MET_UINT",  "MET_FLOAT", "MET_DOUBLE"};
  constexpr std::array types{DType::i8,  DType::u8,  DType::i16, DType::u16,
                             DType::i32, DType::u32, DType::f32, DType::f64};
  const std::vector<double> sides = parse_reals("DimSize", header.text("DimSize"), 1, 1 << 24);
  if (header.integer("NDims", std::ssize(sides)) != std::ssize(sides) ||
      std::ranges::any_of(sides, [](double side) { return side != std::floor(side); })) {
    throw InputError("DimSize must be NDims whole numbers");
  }
  if (header.integer("ElementNumberOfChannels", 1) != 1)
    throw InputError("it has several channels; save one");
  if (!header.flag("BinaryData", true))
    throw InputError("its voxels are text; save them as binary");
  return {types[index_of_name("ElementType", header.text("ElementType"), names)],
          {sides.rbegin(), sides.rend()}};
}

void require_cubes(const Header& header) {
  const std::string key = header.has("ElementSpacing") ? "ElementSpacing" : "ElementSize";
  if (!header.has(key)) return;
  const auto [least, most] = std::ranges::minmax(parse_reals(key, header.text(key), 0, INFINITY));
  if (most > least * (1 + cube_tolerance))
    throw InputError(fmt::format("{} is {}; resample it to cubic voxels", key, header.text(key)));
}

Array inflated(const Path& path, std::int64_t offset, const ArraySpec& spec, std::endian order) {
  const std::string file = read_file(path, offset + compressBound(spec.bytes()));
  const std::string_view packed =
      std::string_view(file).substr(std::min<std::size_t>(offset, file.size()));
  Array values(spec);
  uLongf length = spec.bytes();
  const int status = uncompress(reinterpret_cast<Bytef*>(values.data()), &length,
                                reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  if (status != Z_OK || static_cast<std::int64_t>(length) != spec.bytes())
    throw InputError("its compressed voxels are cut off, damaged or not of DimSize");
  if (order != std::endian::native) swap_bytes(values);
  return values;
}

}  // namespace

ImageFile open_meta_image(const Path& path) {
  const Header header(path);
  const std::string name = header.text("ElementDataFile");
  const ArraySpec spec = spec_of(header);
  require_cubes(header);
  if (name.starts_with("LIST") || name.find('%') != std::string::npos)
    throw InputError("its slices are in separate files; save them in one");

  const bool is_local = same_name(name, "LOCAL");
  const Path data = is_local ? path : path.parent_path() / name;
  const bool is_big = header.flag("BinaryDataByteOrderMSB") || header.flag("ElementByteOrderMSB");
  const std::endian order = is_big ? std::endian::big : std::endian::little;
  const std::int64_t size = open_input(data).seekg(0, std::ios::end).tellg();
  std::int64_t offset = header.integer("HeaderSize", 0);
  // A negative size means that the voxels end the file.
  if (offset < 0) offset = std::max<std::int64_t>(0, size - spec.bytes());
  if (offset == 0 && is_local) offset = header.bytes;
  if (!header.flag("CompressedData")) return open_raw(data, spec, offset, order);
  return {spec, [=] { return inflated(data, offset, spec, order); }};
}

}  // namespace reprise::harness
