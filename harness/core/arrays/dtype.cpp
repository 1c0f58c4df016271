#include "harness/core/arrays/dtype.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

const std::vector<std::string>& names() {
  static const std::vector<std::string> in_order{"bool", "i8",  "i16", "i32", "i64",
                                                 "u8",   "u16", "u32", "u64", "f16",
                                                 "bf16", "f32", "f64", "c64", "c128"};
  return in_order;
}

}  // namespace

std::int64_t element_bytes(DType dtype) {
  return with_any_type(dtype, [](auto element) { return std::int64_t{sizeof element}; });
}

double roundoff_of(DType dtype) {
  if (is_integer(dtype)) return 0;
  if (dtype == DType::f16 || dtype == DType::bf16) return dtype == DType::f16 ? 0x1p-11 : 0x1p-8;
  return dtype == DType::f32 || dtype == DType::c64 ? 0x1p-24 : 0x1p-53;
}

std::string_view name_of(DType dtype) {
  return names()[static_cast<std::size_t>(dtype)];
}

DType dtype_named(std::string_view name) {
  // As NumPy and PyTorch call them.
  for (const std::string_view kind : {"float", "int", "uint", "complex", "bfloat"}) {
    if (!name.starts_with(kind)) continue;
    const auto found = std::ranges::find(
        names(),
        std::string(kind.substr(0, kind == "bfloat" ? 2 : 1)).append(name.substr(kind.size())));
    if (found != names().end()) return static_cast<DType>(found - names().begin());
  }
  return static_cast<DType>(index_of_name("dtype", name, names()));
}

std::optional<DType> precision_named(std::string_view name) {
  if (name.empty()) return std::nullopt;
  return name == "tf32" ? DType::f16 : dtype_named(name);
}

}  // namespace reprise::harness
