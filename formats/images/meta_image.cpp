// MetaImage: lines of KEY = value, the last of which says where the voxels are.

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <zlib.h>

#include <cmath>
#include <map>

#include "formats/images/formats.hpp"
#include "formats/text.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t max_header_bytes = 1 << 16;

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
  std::vector<double> numbers(const std::string& key, double least, double most) const {
    const std::string value = text(key);
    std::vector<double> numbers;
    for (const std::string_view word : words_of(value, " \t,"))
      numbers.push_back(number_in(word).value_or(NAN));
    if (numbers.empty() ||
        !std::ranges::all_of(numbers, [&](double x) { return x >= least && x <= most; }))
      throw InputError(fmt::format("{} must be from {:g} to {:g}", key, least, most));
    return numbers;
  }
  bool flag(const std::string& key, bool unset = false) const {
    return has(key) ? index_of_name(key, text(key), {"false", "true", "0", "1"}) % 2 == 1 : unset;
  }
  std::int64_t integer(const std::string& key, std::int64_t unset) const {
    if (!has(key)) return unset;
    const std::vector<double> found = numbers(key, -1, 1e15);
    if (found.size() != 1 || found[0] != std::floor(found[0]))
      throw InputError(key + " must be one whole number");
    return std::llround(found[0]);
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
  const std::vector<double> sides = header.numbers("DimSize", 1, 1 << 24);
  if (header.integer("NDims", std::ssize(sides)) != std::ssize(sides) ||
      std::ranges::any_of(sides, [](double side) { return side != std::floor(side); })) {
    throw InputError("DimSize must be NDims whole numbers");
  }
  if (!header.flag("BinaryData", true))
    throw InputError("its voxels are text; save them as binary");
  return {types[index_of_name("ElementType", header.text("ElementType"), names)],
          {sides.rbegin(), sides.rend()}};
}

// Lengths are in millimetres, by ITK's convention. Its writers put 1 where they know none.
Spacing spacing_of(const Header& header) {
  const std::string key = header.has("ElementSpacing") ? "ElementSpacing" : "ElementSize";
  if (!header.has(key)) return {};
  std::vector<double> edges = header.numbers(key, 0, 1e30);
  const bool is_unknown = std::ranges::all_of(edges, [](double edge) { return edge == 1; });
  edges.resize(3);
  return {{edges[0], edges[1], edges[2]},
          unit_named(PhysicalQuantity::length, header.has("DistanceUnits")
                                                   ? header.text("DistanceUnits")
                                               : is_unknown ? ""
                                                            : "mm")};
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

ImageFile open_meta_image(const Path& path, const ImageChoice& choice) {
  const Header header(path);
  const std::string name = header.text("ElementDataFile");
  const ArraySpec one_channel = spec_of(header);
  const std::int64_t channels =
      std::max<std::int64_t>(1, header.integer("ElementNumberOfChannels", 1));
  const std::int64_t channel = chosen_channel(choice, channels);
  ArraySpec spec = one_channel;
  if (channels > 1) spec.shape.push_back(channels);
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
  const std::function<Array()> read_all = header.flag("CompressedData")
                                              ? [=] { return inflated(data, offset, spec, order); }
                                              : open_raw(data, spec, offset, order).read;
  const auto read_one = [=] {
    Array values(one_channel);
    gather(read_all(), channel, channels, one_channel.count(), values.data());
    return values;
  };
  const auto number = [&](const std::string& key, double unset) {
    return header.has(key) ? header.numbers(key, -1e30, 1e30)[0] : unset;
  };
  return calibrated({one_channel, channels > 1 ? read_one : read_all, false, spacing_of(header)},
                    number("ElementToIntensityFunctionSlope", 1),
                    number("ElementToIntensityFunctionOffset", 0));
}

}  // namespace reprise::harness
