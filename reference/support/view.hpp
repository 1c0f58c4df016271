// An array of several axes, in C order, in memory that someone else owns: the host's in a call of
// reprise::reference, and the device's in one of reprise::gpu. For one axis, calls take std::span.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace reprise {

template <class T, std::size_t Rank>
class View {
 public:
  using Extents = std::array<std::int64_t, Rank>;

  View() = default;
  View(T* data, const Extents& extents) : data_(data), extents_(extents) {}
  // Throws std::invalid_argument unless the extents cover just these elements.
  View(std::span<T> elements, const Extents& extents) : View(elements.data(), extents) {
    if (size() != std::ssize(elements))
      throw std::invalid_argument("a view's extents do not fit its elements");
  }
  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  View(const View<Mutable, Rank>& other) : View(other.data(), other.extents()) {}

  T* data() const { return data_; }
  const Extents& extents() const { return extents_; }
  std::int64_t extent(std::size_t axis) const { return extents_[axis]; }
  std::int64_t size() const { return extents_[0] * stride(); }
  std::span<T> flat() const { return {data_, static_cast<std::size_t>(size())}; }

  // All that has this index on the first axis.
  std::span<T> operator[](std::int64_t index) const { return rows(index, 1).flat(); }
  View rows(std::int64_t first, std::int64_t count) const {
    Extents part = extents_;
    part[0] = count;
    return {data_ + first * stride(), part};
  }

  // For a library call to check its argument. Throws std::invalid_argument.
  void require(const char* name, const Extents& wanted) const {
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if (extents_[axis] != wanted[axis]) {
        throw std::invalid_argument(std::string(name) + " needs " + std::to_string(wanted[axis]) +
                                    " along axis " + std::to_string(axis) + ", not " +
                                    std::to_string(extents_[axis]));
      }
    }
  }

 private:
  std::int64_t stride() const {
    std::int64_t product = 1;
    for (std::size_t axis = 1; axis < Rank; ++axis) product *= extents_[axis];
    return product;
  }

  T* data_ = nullptr;
  Extents extents_{};
};

}  // namespace reprise
