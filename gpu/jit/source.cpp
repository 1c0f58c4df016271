#include "gpu/jit/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "gpu/jit/device_texts.hpp"

namespace reprise::gpu {
namespace {

using jit::Instruction;
using jit::Op;
using jit::Type;

const char* name_of(Type type) {
  return type == Type::real ? "Real" : type == Type::integer ? "Integer" : "bool";
}

// The rest are calls by the operation's own name.
const char* pattern_of(const Instruction& step, Math math) {
  static const std::map<Op, const char*> usual{{Op::convert, "v{}"},
                                               {Op::select, "v{} ? v{} : v{}"},
                                               {Op::negate, "-v{}"},
                                               {Op::add, "v{} + v{}"},
                                               {Op::subtract, "v{} - v{}"},
                                               {Op::multiply, "v{} * v{}"},
                                               {Op::divide, "v{} / v{}"},
                                               {Op::mod, "remainder_of(v{}, v{})"},
                                               {Op::min, "least(v{}, v{})"},
                                               {Op::max, "greatest(v{}, v{})"},
                                               {Op::less, "v{} < v{}"},
                                               {Op::less_equal, "v{} <= v{}"},
                                               {Op::equal, "v{} == v{}"},
                                               {Op::logical_not, "!v{}"},
                                               {Op::logical_and, "v{} && v{}"},
                                               {Op::logical_or, "v{} || v{}"}};
  if (math == Math::unfused && step.op == Op::multiply && step.type == Type::real)
    return "rounded_product(v{}, v{})";
  if (math == Math::fast && step.op == Op::sin) return "fast_sin(v{})";
  if (math == Math::fast && step.op == Op::cos) return "fast_cos(v{})";
  return usual.contains(step.op) ? usual.at(step.op) : nullptr;
}

std::string expression_of(const jit::Program& program, const Instruction& step, Math math) {
  switch (step.op) {
    // The cast keeps a double out of an FP32 kernel.
    case Op::constant: return fmt::format("{}({:#})", name_of(step.type), step.number);
    case Op::scalar: return fmt::format("scalars[{}]", step.source);
    case Op::load:
      return fmt::format("{}(lane + {}, {})", row_name(program, step), step.offset[2], step.part);
    case Op::coordinate: return std::array{"site.z", "site.y", "site.x + lane"}[step.source];
    default: break;
  }
  std::vector<jit::Id> operands = step.operands;
  const char* pattern = pattern_of(step, math);
  if (pattern == nullptr)
    return fmt::format("{}(v{})", jit::operation_of(step.op).name, fmt::join(operands, ", v"));
  operands.resize(3);
  return fmt::format(fmt::runtime(pattern), operands[0], operands[1], operands[2]);
}

}  // namespace

std::string preamble(jit::Precision precision) {
  return fmt::format("using Real = {};\n{}\n",
                     precision == jit::Precision::f32 ? "float" : "double",
                     device_texts().at("arithmetic.cuh"));
}

std::string row_name(const jit::Program& program, const Instruction& load) {
  const auto first = std::ranges::find_if(program.code, [&](const Instruction& other) {
    return other.op == Op::load && other.source == load.source &&
           other.offset[0] == load.offset[0] && other.offset[1] == load.offset[1];
  });
  return fmt::format("row{}", first - program.code.begin());
}

std::string statements(const jit::Program& program, Math math, const std::string& indent) {
  std::string text;
  for (jit::Id id = 0; const Instruction& step : program.code) {
    text += fmt::format("{}const {} v{} = {};\n", indent, name_of(step.type), id++,
                        expression_of(program, step, math));
  }
  return text;
}

std::string function_source(const char* name, const jit::Program& program, Math math) {
  std::string text =
      fmt::format("__device__ __forceinline__ void {}(const Real* scalars, Real* results) {{\n{}",
                  name, statements(program, math, "  "));
  for (std::size_t i = 0; i < program.results.size(); ++i)
    text += fmt::format("  results[{}] = v{};\n", i, program.results[i]);
  return text + "}\n";
}

}  // namespace reprise::gpu
