// The name, type and help of one of a workload's arrays, stated once as a constant:
//
//   inline constexpr Output<std::uint8_t> spins{"spins", "Each chain's last states"};
//   std::span<std::uint8_t> values = spins(bindings);  // Or spins(evidence), or spins(arrays).
#pragma once

#include <type_traits>
#include <utility>

#include "harness/core/arrays/array.hpp"

namespace reprise::harness {

struct ArrayHelp {
  std::string name;
  std::string help;
};

// T is void if the type depends on the case. It may be a record, such as a struct of three
// doubles, whose fields lie along the array's last axis as Scalars.
template <class T, class Scalar, bool IsOutput>
struct NamedArray {
  const char* name;
  const char* help = "";

  operator ArrayHelp() const { return {name, help}; }

  // An entry of Specs.
  std::pair<std::string, ArraySpec> shaped(Shape shape) const {
    return {name, {dtype_of<Scalar>(), std::move(shape)}};
  }
  std::pair<std::string, ArraySpec> shaped(DType dtype, Shape shape) const {
    return {name, {dtype, std::move(shape)}};
  }

  // Each of these takes Arrays, Views, or what has them as `inputs` and `outputs`.
  bool is_in(const auto& holder) const { return side_of(holder).contains(name); }
  // The Array or the ArrayView.
  const auto& in(const auto& holder) const { return side_of(holder).at(name); }
  // Empty, with null data, if the case has no such array.
  template <class Element>
  std::span<Element> as(const auto& holder) const {
    if (!is_in(holder)) return {};
    if constexpr (std::is_same_v<T, Scalar>) {
      return in(holder).template values<Element>();
    } else {
      const std::span<Scalar> fields = in(holder).template values<Scalar>();
      return {reinterpret_cast<Element*>(fields.data()), fields.size_bytes() / sizeof(Element)};
    }
  }
  auto operator()(const auto& holder) const { return as<T>(holder); }

 private:
  template <class Holder>
  static const auto& side_of(const Holder& holder) {
    if constexpr (std::is_same_v<Holder, Arrays> || std::is_same_v<Holder, Views>) {
      return holder;
    } else if constexpr (IsOutput) {
      return holder.outputs;
    } else {
      return holder.inputs;
    }
  }
};

template <class T = void, class Scalar = T>
using Input = NamedArray<T, Scalar, false>;
template <class T = void, class Scalar = T>
using Output = NamedArray<T, Scalar, true>;

}  // namespace reprise::harness
