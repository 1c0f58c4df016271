#include "gpu/kernel_cost/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "gpu/jit/device_texts.hpp"

namespace reprise::gpu {
namespace {

using namespace kernel_cost;

const char* name_of(Type type) {
  return std::array{"unsigned char",  "signed char", "unsigned char", "short",
                    "unsigned short", "int",         "unsigned",      "long long",
                    "Word",           "float",       "double"}[static_cast<int>(type)];
}

std::string signature(const Kernel& kernel) {
  return fmt::format(
      "struct Words {{ unsigned long long at[{}]; }};\n"
      "extern \"C\" __attribute__((global)) void run(const Words in)",
      kernel.arguments.size() + 1);
}

std::string raw(const Statement& s, std::size_t i) {
  const Operand& operand = s.operands[i];
  return operand.is_constant() ? fmt::format("{}ULL", operand.bits)
                               : fmt::format("r{}", operand.reg);
}

std::string typed(const Statement& s, std::size_t i) {
  return fmt::format("as<{}>({})", name_of(s.from), raw(s, i));
}

std::string typed_from(const Statement& s, std::size_t first) {
  std::vector<std::string> list;
  for (std::size_t i = first; i < s.operands.size(); ++i) list.push_back(typed(s, i));
  return fmt::format("{}", fmt::join(list, ", "));
}

std::string pointer(const Statement& s) {
  return fmt::format("reinterpret_cast<{}*>({} + {}LL)", name_of(s.type), raw(s, 0), s.number);
}

std::string arithmetic(const Statement& s) {
  static const std::map<Op, const char*> signs{
      {Op::add, "+"},       {Op::subtract, "-"},    {Op::multiply, "*"},     {Op::divide, "/"},
      {Op::remainder, "%"}, {Op::shift_left, "<<"}, {Op::shift_right, ">>"}, {Op::bit_and, "&"},
      {Op::bit_or, "|"},    {Op::bit_xor, "^"},     {Op::less, "<"},         {Op::less_equal, "<="},
      {Op::equal, "=="},    {Op::not_equal, "!="}};
  // These are never fused, so each rounds as in the simulator.
  static const std::map<Op, const char*> rounded{
      {Op::add, "add"}, {Op::subtract, "sub"}, {Op::multiply, "mul"}, {Op::divide, "div"}};
  if (!signs.contains(s.op))
    return fmt::format("{}({})", s.op == Op::minimum ? "min" : "max", typed_from(s, 0));
  if (is_float(s.from) && rounded.contains(s.op))
    return fmt::format("__{}{}_rn({})", s.from == Type::f32 ? 'f' : 'd', rounded.at(s.op),
                       typed_from(s, 0));
  const bool may_overflow = s.op <= Op::multiply;
  return may_overflow ? fmt::format("{} {} {}", raw(s, 0), signs.at(s.op), raw(s, 1))
                      : fmt::format("{} {} {}", typed(s, 0), signs.at(s.op), typed(s, 1));
}

class Writer {
 public:
  Writer(const Kernel& kernel, const Layout& layout) : kernel_(kernel), layout_(layout) {}

  std::string write() {
    text_ = device_texts().at("counting.cuh") + signature(kernel_);
    line(" {{\nextern __shared__ __align__(128) char shared[];");
    if (layout_.shared_bytes > 0) line("clear_shared(shared, {});", layout_.shared_bytes);
    line("__align__(16) char local[{}] = {{}};", layout_.local_bytes + 1);
    line("Tally tally(reinterpret_cast<Word*>(in.at[0]));");
    for (int reg = 0; reg < kernel_.registers; ++reg) line("Word r{} = 0;", reg);
    line("do {{");
    write(kernel_.body);
    line("}} while (false);\ntally.report();\n}}");
    return text_;
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format(format, std::forward<Values>(values)...) + "\n";
  }

  void write(const Body& body) {
    for (const Statement& s : body) {
      if (steps_of(s.op) > 0) line("tally.add(tally.steps, {});", steps_of(s.op));
      if (s.result >= 0) {
        line("r{} = word(static_cast<{}>({}));", s.result, name_of(s.type), value_of(s));
      } else if (s.op == Op::store) {
        line("*{} = {};", pointer(s), typed(s, 1));
      } else if (s.op == Op::access) {
        line("tally.access({} + {}LL, {});", raw(s, 0), s.number, s.operands[1].bits);
      } else if (s.op == Op::barrier) {
        line("__syncthreads();");
      } else if (s.op == Op::exit) {
        write_exit(s);
      } else {
        write_compound(s);
      }
    }
  }

  // A thread that returns must really end, or a barrier would wait for it.
  void write_exit(const Statement& s) {
    const Statement& last = kernel_.body.back();
    if (last.op == Op::block && last.number == s.number) return line("tally.report();\nreturn;");
    line("tally.leaving = {};\nbreak;", s.number + 1);
  }

  // A lane that leaves breaks out of one statement after another, and meets the others at each end.
  void write_compound(const Statement& s) {
    line("{{\nconst unsigned entered = tally.active;\ndo {{");
    if (is_branch(s.op)) line("if (tally.branch({} != 0, {})) {{", raw(s, 0), s.op == Op::branch);
    write(s.body);
    if (is_branch(s.op)) {
      line("}} else {{");
      write(s.otherwise);
      line("}}");
    }
    line("}} while ({});", s.op == Op::loop);
    if (s.op == Op::block) line("if (tally.leaving == {}) tally.leaving = 0;", s.number + 1);
    line("tally.rejoin(entered);\n}}\nif (tally.leaving != 0) break;");
  }

  std::string value_of(const Statement& s) const {
    switch (s.op) {
      case Op::move:
      case Op::convert: return typed(s, 0);
      case Op::bit_cast: return fmt::format("as<{}>({})", name_of(s.type), raw(s, 0));
      case Op::builtin:
        return fmt::format("{}.{}", builtin_names[s.number / 3], "xyz"[s.number % 3]);
      case Op::argument: return fmt::format("as<{}>(in.at[{}])", name_of(s.type), s.number + 1);
      case Op::address:
        return fmt::format("reinterpret_cast<Word>({} + {})",
                           kernel_.variables[s.number].space == Space::shared ? "shared" : "local",
                           layout_.offsets[s.number]);
      case Op::load: return "*" + pointer(s);
      case Op::atomic: return fmt::format("{}({}, {})", s.name, pointer(s), typed_from(s, 1));
      case Op::index: return fmt::format("{} + {} * {}LL", raw(s, 0), raw(s, 1), s.number);
      case Op::call: return fmt::format("{}({})", s.name, typed_from(s, 0));
      case Op::shuffle:
        return fmt::format("{}(tally.active, {}, as<int>({}), as<int>({}))", s.name, typed(s, 0),
                           raw(s, 1), raw(s, 2));
      case Op::vote:
        return fmt::format("{}(tally.active & as<unsigned>({}), {})", s.name, raw(s, 1),
                           typed(s, 0));
      default: return arithmetic(s);
    }
  }

  const Kernel& kernel_;
  const Layout& layout_;
  std::string text_;
};

}  // namespace

std::string instrumented_source(const Kernel& kernel, const Layout& layout) {
  return Writer(kernel, layout).write();
}

std::string original_source(const Kernel& kernel, const std::string& text) {
  std::vector<std::string> arguments;
  for (const Argument& argument : kernel.arguments) {
    const std::string word = fmt::format("in.at[{}]", arguments.size() + 1);
    arguments.push_back(argument.element_bytes > 0 ? fmt::format("AnyArray{{{}}}", word)
                                                   : fmt::format("reinterpret_cast<const {}&>({})",
                                                                 name_of(argument.type), word));
  }
  return fmt::format(R"(#undef __global__
#define __global__ __device__ __forceinline__
{}
using Word = unsigned long long;
struct AnyArray {{
  Word address;
  template <class T> __device__ operator T*() const {{ return reinterpret_cast<T*>(address); }}
}};
{} {{ {}({}); }}
)",
                     text, signature(kernel), kernel.name, fmt::join(arguments, ", "));
}

}  // namespace reprise::gpu
