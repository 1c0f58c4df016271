// What a formula compiles to: a list of instructions on booleans, integers and reals, each of which
// is computed once. Functions are inlined, and complex and dual numbers are taken apart.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::jit {

inline constexpr int max_instructions = 8192;
inline constexpr int max_rank = 3;  // Of arrays with neighbours.

enum class Precision { f32, f64 };
enum class Type { boolean, integer, real };      // An integer has 64 bits.
enum class Element { boolean, i32, i64, real };  // How an array stores a type.
enum class Boundary { clamp, periodic, zero };
enum class Reduction { none, sum, mean, min, max };

// These have the same names in <cmath> and in CUDA.
// clang-format off
#define REPRISE_FOR_EACH_FUNCTION(MACRO)                                                    \
  MACRO(sqrt) MACRO(exp) MACRO(expm1) MACRO(log) MACRO(log1p) MACRO(log2) MACRO(log10)      \
  MACRO(sin) MACRO(cos) MACRO(tan) MACRO(asin) MACRO(acos) MACRO(atan) MACRO(sinh)          \
  MACRO(cosh) MACRO(tanh) MACRO(erf) MACRO(floor) MACRO(rint)

enum class Op {
  constant, scalar, load, coordinate, convert, select,
  negate, abs, add, subtract, multiply, mod, min, max,
  less, less_equal, equal, logical_not, logical_and, logical_or,
  divide, pow, atan2, hypot,
#define REPRISE_NAME(name) name,
  REPRISE_FOR_EACH_FUNCTION(REPRISE_NAME)
#undef REPRISE_NAME
};
// clang-format on

// The types that an operation takes and gives.
enum class Signature { special, numeric, comparison, logical, real };

struct Operation {
  std::string_view name;
  int arity;
  Signature signature;
};

// In the order of Op.
const std::vector<Operation>& operations();
inline const Operation& operation_of(Op op) {
  return operations()[static_cast<int>(op)];
}

using Id = int;  // An instruction's place in the program, and so its value.
using Sides = std::array<std::int64_t, max_rank>;  // The last is contiguous.

struct Instruction {
  Op op = Op::constant;
  Type type = Type::real;
  std::vector<Id> operands;
  double number = 0;  // Of a constant.
  int source = 0;     // Which scalar, array or axis.
  int part = 0;       // 1 for the imaginary part of an array.
  Sides offset{};

  auto operator<=>(const Instruction&) const = default;
};

struct ArrayType {
  Element element = Element::real;
  int parts = 1;  // 2 if complex.
};

struct Program {
  Precision precision = Precision::f64;
  std::vector<ArrayType> arrays;
  int scalars = 0;
  Boundary boundary = Boundary::clamp;
  Reduction reduction = Reduction::none;
  Element result = Element::real;  // Before any reduction.
  std::vector<Instruction> code;
  std::vector<Id> results;  // Stored side by side.

  // A reduction's totals are 64-bit integers, or else FP64.
  bool has_integer_total() const { return result != Element::real && reduction != Reduction::mean; }
  bool uses_scalar(int scalar) const;
  int bytes_of(Element element) const;
  // One row, unless it matters where an element lies.
  Sides sides_of(const std::vector<std::int64_t>& shape) const;
  // Drops the instructions that no result needs.
  void prune();
  std::string text() const;
};

// What a program is applied to. The arrays are on the host or on the device.
struct Data {
  Sides sides{1, 1, 1};
  std::vector<const void*> arrays;
  std::vector<double> scalars;

  std::int64_t count() const { return sides[0] * sides[1] * sides[2]; }
};

}  // namespace reprise::jit
