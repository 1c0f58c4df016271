// Named, typed n-dimensional arrays in C order: how all data cross the harness.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/arrays/dtype.hpp"

namespace reprise::harness {

using Shape = std::vector<std::int64_t>;

// Of an axis of an output that a user's program has yet to write.
inline constexpr std::int64_t unknown_length = -1;

struct ArraySpec {
  DType dtype = DType::f64;
  Shape shape;  // Empty for a scalar.

  // Both throw InputError past 2^62.
  std::int64_t count() const;
  std::int64_t bytes() const;

  bool is_known() const;

  // "[2, 0, 5]" for an element's position in C order; empty for a scalar.
  std::string index_text(std::int64_t position) const;
  // "f32 (3, 4)".
  std::string text() const;

  bool operator==(const ArraySpec&) const = default;
};

// Memory owned by someone else, on the host or on the device.
struct ArrayView {
  ArraySpec spec;
  void* data = nullptr;

  template <class T>
  std::span<T> values() const {
    if (dtype_of<T>() != spec.dtype) throw std::logic_error("wrong type for " + spec.text());
    return {static_cast<T*>(data), static_cast<std::size_t>(spec.count())};
  }
};

// Host memory. Copies share the elements; clone() makes new ones.
class Array {
 public:
  // The elements are uninitialised, and take no memory until they are written.
  explicit Array(ArraySpec spec);

  template <class T>
  static Array of(Shape shape, const std::vector<T>& elements) {
    Array array({dtype_of<T>(), std::move(shape)});
    if (array.spec().count() != std::ssize(elements)) throw std::logic_error("wrong shape");
    std::copy(elements.begin(), elements.end(), array.values<T>().begin());
    return array;
  }

  // Of host memory.
  static Array copy_of(const ArrayView& view);

  const ArraySpec& spec() const { return spec_; }
  ArrayView view() const { return {spec_, storage_.get()}; }
  char* data() const { return storage_.get(); }
  std::string_view bytes() const { return {data(), static_cast<std::size_t>(spec_.bytes())}; }

  template <class T>
  std::span<T> values() const {
    return view().values<T>();
  }

  // Any element as a number. Integers past 2^53 are rounded.
  std::complex<double> at(std::int64_t position) const;

  // The elements from `first` on, as double, long double or complex<double>.
  template <class Number>
  void widen_into(std::int64_t first, std::span<Number> numbers) const;

  Array clone() const;
  // The same elements, shared, in a shape of the same size.
  Array reshaped(Shape shape) const;
  // Rounds to the nearest value of `dtype`, which is no integer type.
  Array converted(DType dtype) const;
  // The position of the first NaN or infinity.
  std::optional<std::int64_t> first_non_finite() const;

 private:
  ArraySpec spec_;
  std::shared_ptr<char> storage_;
};

// The transpose. Fortran order is the C order of the transposed array.
Array reverse_axes(const Array& source);
// As FP64.
Array real_parts(const Array& array);

using Specs = std::map<std::string, ArraySpec>;
using Views = std::map<std::string, ArrayView>;
using Arrays = std::map<std::string, Array>;

double total_bytes(const Specs& specs);
Views views_of(const Arrays& arrays);
Arrays allocate(const Specs& specs);
Arrays clone(const Arrays& arrays);

// All bits set: NaN in every floating-point type.
inline constexpr unsigned char poison_byte = 0xff;
void poison(const Arrays& arrays);

}  // namespace reprise::harness
