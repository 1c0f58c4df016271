#include "harness/core/arrays/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

// In the order of DType. NumPy has no BF16; the ml_dtypes package saves it as two opaque bytes.
constexpr std::array<std::string_view, dtype_count> type_codes{
    "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "V2", "f4", "f8", "c8", "c16"};

// Reads a Python literal such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    std::set<std::string_view> keys;
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      expect(":");
      read_value(key);
      keys.insert(key);
      take(",");
    }
    if (keys.size() != 3) fail("descr, fortran_order and shape");
    return header_;
  }

 private:
  void read_value(std::string_view key) {
    if (key == "descr") {
      read_type();
    } else if (key == "fortran_order") {
      header_.storage.fortran_order = take("True");
      if (!header_.storage.fortran_order) expect("False");
    } else if (key == "shape") {
      read_shape();
    } else {
      fail("only descr, fortran_order and shape");
    }
  }

  void read_type() {
    if (take("[")) throw InputError("it holds a structured array; save one numeric field");
    const std::string_view descr = quoted();
    std::string_view code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
    header_.long_double = sizeof(long double) == 16 && (descr == "<f16" || descr == "<c32");
    if (header_.long_double) code = code == "f16" ? "f8" : "c16";
    const auto* found = std::ranges::find(type_codes, code);
    if (found == type_codes.end()) {
      throw InputError(fmt::format(
          "its dtype '{}' is not supported; save booleans, integers, or floats of up to 64 bits",
          descr));
    }
    header_.spec.dtype = static_cast<DType>(found - type_codes.begin());
    header_.storage.byte_order = descr.starts_with('>') ? std::endian::big : std::endian::little;
  }

  void read_shape() {
    header_.spec.shape.clear();
    expect("(");
    while (!take(")")) {
      std::int64_t length = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
      if (error != std::errc() || length < 0) fail("the length of an axis");
      rest_.remove_prefix(end - rest_.data());
      header_.spec.shape.push_back(length);
      if (header_.spec.shape.size() > max_npy_dimensions) fail("at most 64 axes");
      take("L");  // Python 2 wrote it.
      take(",");
    }
  }

  std::string_view quoted() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) fail("a quoted string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}'", token));
  }

  [[noreturn]] static void fail(std::string_view wanted) {
    throw InputError(fmt::format("its .npy header is damaged: expected {}", wanted));
  }

  std::string_view rest_;
  NpyHeader header_;
};

std::string read_bytes(std::istream& file, std::uint32_t count) {
  std::string bytes(count, '\0');
  if (!file.read(bytes.data(), count)) throw InputError("it is cut off inside its .npy header");
  return bytes;
}

}  // namespace

NpyHeader read_npy_header(std::istream& file) {
  const int version = static_cast<unsigned char>(read_bytes(file, 2)[0]);
  if (version < 1 || version > 3) {
    throw InputError(fmt::format("it has .npy version {}; 1 to 3 are supported", version));
  }
  std::uint32_t length = 0;
  for (int shift = 0; const char byte : read_bytes(file, version == 1 ? 2 : 4)) {
    length |= std::uint32_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > max_npy_header_bytes) {
    throw InputError(fmt::format("its .npy header is over {} bytes", max_npy_header_bytes));
  }
  return HeaderParser(read_bytes(file, length)).parse();
}

std::string format_npy_header(const NpyHeader& header) {
  const Shape& shape = header.spec.shape;
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                                 header.storage.byte_order == std::endian::big ? '>' : '<',
                                 type_codes[static_cast<std::size_t>(header.spec.dtype)],
                                 header.storage.fortran_order ? "True" : "False",
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // Padded so that the elements start on a 64-byte boundary.
  constexpr std::size_t preamble_bytes = npy_magic.size() + 4;
  text.append(63 - (preamble_bytes + text.size()) % 64, ' ');
  text += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xff),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic) + version_and_length + text;
}

}  // namespace reprise::harness
