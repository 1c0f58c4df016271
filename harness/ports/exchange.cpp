#include "harness/ports/exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "harness/arrays/array_file.hpp"
#include "harness/arrays/text_table.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

Shape reversed(const Shape& shape) {
  return {shape.rbegin(), shape.rend()};
}

// Fortran's stream access writes the bare values. Its sequential access puts their length in bytes
// before and after them.
Array read_raw(const Path& path, const ArraySpec& spec) {
  constexpr std::int64_t marker = sizeof(std::int32_t);
  std::ifstream file = open_input(path);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  std::int32_t length = -1;
  if (size == spec.bytes() + 2 * marker) file.read(reinterpret_cast<char*>(&length), marker);
  if (size != spec.bytes() && length != spec.bytes()) {
    throw InputError(
        fmt::format("it has {} bytes, and {} needs {}", size, spec.text(), spec.bytes()));
  }
  const Array stored({spec.dtype, reversed(spec.shape)});
  if (!file.read(stored.data(), spec.bytes())) throw InputError("it is cut off");
  return reverse_axes(stored);
}

// One list of values, however it is wrapped, is in Fortran's order. A matrix may also be a table.
Array read_text(const Path& path, const ArraySpec& spec) {
  const TextTable table = read_text_table(path);
  const Shape wanted = squeezed(spec.shape);
  const Shape found = squeezed(table.values.spec().shape);
  if (table.values.spec().count() != spec.count() || (wanted.size() == 2 && found.size() == 2))
    return table.values;
  return reverse_axes(table.values.reshaped(reversed(spec.shape)));
}

Array integers(const Array& array, DType dtype) {
  Array whole({dtype, array.spec().shape});
  with_type<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint16_t, std::uint32_t,
            std::uint64_t, std::uint8_t>(dtype, [&]<class T>(T) {
    for (std::int64_t i = 0; i < array.spec().count(); ++i) {
      const double value = array.at(i).real();
      if (!(std::abs(value) <= 0x1p53) || value != std::trunc(value) ||
          !std::in_range<T>(static_cast<std::int64_t>(value))) {
        throw InputError(fmt::format("it holds {}, which is no {}", value, name_of(dtype)));
      }
      reinterpret_cast<T*>(whole.data())[i] = static_cast<T>(value);
    }
  });
  return whole;
}

}  // namespace

std::string file_name(const std::string& array, FileFormat format) {
  return array + std::array{".npy", ".bin", ".txt"}[static_cast<int>(format)];
}

std::optional<FileFormat> format_of(const Path& path) {
  const auto is = [&](std::string_view extension) {
    return same_name(path.extension().string(), extension);
  };
  if (is(".npy")) return FileFormat::npy;
  if (is(".bin") || is(".raw")) return FileFormat::raw;
  if (is(".txt") || is(".csv") || is(".tsv") || is(".dat")) return FileFormat::text;
  return std::nullopt;
}

void write_array(const Path& path, const Array& array, FileFormat format) {
  if (format == FileFormat::npy) return write_npy(path, array);
  if (format == FileFormat::raw) return write_atomically(path, {reverse_axes(array).bytes()});
  write_atomically(
      path, {format_text_table(array.spec().shape.size() == 2
                                   ? array
                                   : reverse_axes(array).reshaped({array.spec().count(), 1}))});
}

Array conform(const Array& array, const ArraySpec& spec) {
  const Shape found = squeezed(array.spec().shape);
  if (found != squeezed(spec.shape)) {
    throw InputError(
        fmt::format("it is {}, and should have the shape of {}{}", array.spec().text(), spec.text(),
                    reversed(found) == squeezed(spec.shape) ? ": it looks transposed" : ""));
  }
  Array shaped = array.reshaped(spec.shape);
  if (array.spec().dtype == spec.dtype) return shaped;
  if (is_complex(array.spec().dtype) && !is_complex(spec.dtype)) {
    for (std::int64_t i = 0; i < spec.count(); ++i) {
      if (std::abs(array.at(i).imag()) > 0)
        throw InputError("it has imaginary parts, and should be real");
    }
    shaped = real_parts(shaped);
  }
  return is_integer(spec.dtype) ? integers(shaped, spec.dtype) : shaped.converted(spec.dtype);
}

Array read_array(const Path& path, const ArraySpec& spec, FileFormat format) {
  // These two name the file in their own errors.
  const std::optional<Array> array =
      format == FileFormat::npy    ? std::optional(ArrayFile(path).read())
      : format == FileFormat::text ? std::optional(read_text(path, spec))
                                   : std::nullopt;
  try {
    return array ? conform(*array, spec) : read_raw(path, spec);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

}  // namespace reprise::harness
