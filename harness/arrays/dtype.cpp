#include "harness/arrays/dtype.hpp"

#include <string>
#include <vector>

#include "harness/support/text.hpp"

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

std::string_view name_of(DType dtype) {
  return names()[static_cast<std::size_t>(dtype)];
}

DType dtype_named(std::string_view name) {
  return static_cast<DType>(index_of_name("dtype", name, names()));
}

}  // namespace reprise::harness
