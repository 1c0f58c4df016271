#include "reference/jit/translator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reference/jit/library.hpp"

namespace reprise::jit {
namespace {

using Kind = Number::Kind;

// Functions are inlined, so a short text can ask for any amount of work.
constexpr int max_visits = 200'000;
constexpr double max_whole_power = 64;
constexpr double max_offset = 1 << 20;

const Definition* library_definition(const std::string& name) {
  static const Formula library = parse(library_text, std::string::npos);
  const auto found = std::ranges::find(library.definitions, name, &Definition::name);
  return found == library.definitions.end() ? nullptr : &*found;
}

std::optional<Op> op_named(const std::string& name) {
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  const auto op = static_cast<Op>(found - operations().begin());
  return found == operations().end() || op < Op::select ? std::nullopt : std::optional(op);
}

std::optional<std::size_t> arity_of(const std::string& name) {
  static const std::set<std::string> unary{"real", "imag", "value", "slope", "index"};
  if (const auto op = op_named(name)) return operation_of(*op).arity;
  if (const Definition* found = library_definition(name)) return found->parameters.size();
  if (name == "complex" || name == "dual") return 2;
  return unary.contains(name) ? std::optional(1) : std::nullopt;
}

std::string wrong_count(const std::string& name, std::size_t wanted, std::size_t given) {
  return fmt::format("{} takes {} argument{}, not {}", name, wanted, wanted == 1 ? "" : "s", given);
}

Number plain(Id id) {
  return {.id = id};
}

}  // namespace

bool Number::is_complex() const {
  return kind == Kind::complex || std::ranges::any_of(parts, &Number::is_complex);
}

Translator::Translator(const Formula& formula, const Scope& scope, Builder& builder,
                       std::optional<std::string> by)
    : formula_(formula), scope_(scope), builder_(builder), by_(std::move(by)) {}

Number Translator::translate(const Node& node) {
  return visit(node, {formula_.definitions.size()});
}

std::vector<Number> Translator::split(const Number& number, Kind kind) {
  return number.kind == kind ? number.parts : Numbers{number, plain(builder_.constant(0))};
}

Number Translator::visit(const Node& node, const Frame& frame) {
  const int outer = column_;
  if (!frame.in_library) column_ = node.column;
  if (++visits_ > max_visits || std::ssize(builder_.code()) > max_instructions)
    refuse(fmt::format("with its functions written out, it has over {} steps", max_instructions));
  Number number = evaluate(node, frame);
  if (!frame.in_library) types_[&node] = type_text(number);
  column_ = outer;
  return number;
}

Number Translator::evaluate(const Node& node, const Frame& frame) {
  switch (node.kind) {
    case Node::Kind::integer: return plain(builder_.constant(node.number));
    case Node::Kind::real: return plain(builder_.constant(node.number, Type::real));
    case Node::Kind::imaginary:
      return call("complex",
                  {plain(builder_.constant(0)), plain(builder_.constant(node.number, Type::real))});
    case Node::Kind::name: return named(node, frame);
    default: break;
  }
  Numbers arguments;
  arguments.reserve(node.children.size());
  for (const Node& child : node.children) arguments.push_back(visit(child, frame));
  if (node.kind == Node::Kind::neighbour)
    return neighbour(arguments[0], {arguments.begin() + 1, arguments.end()});
  if (const auto found = find(node, frame))
    return expand(formula_.definitions[*found], arguments, {*found});
  return call(node.name, arguments);
}

std::optional<std::size_t> Translator::find(const Node& node, const Frame& frame) const {
  for (std::size_t i = frame.visible; node.kind != Node::Kind::operation && i-- > 0;) {
    const Definition& definition = formula_.definitions[i];
    if (definition.name == node.name && definition.parameters.empty() == node.children.empty())
      return i;
  }
  return std::nullopt;
}

Number Translator::named(const Node& node, const Frame& frame) {
  if (frame.arguments.contains(node.name)) return frame.arguments.at(node.name);
  if (const auto found = find(node, frame)) {
    if (!defined_.contains(*found))
      defined_[*found] = expand(formula_.definitions[*found], {}, {*found});
    return defined_.at(*found);
  }
  return node.name == "pi" ? call(node.name, {}) : symbol(node.name);
}

Number Translator::symbol(const std::string& name) {
  if (!scope_.symbols.contains(name)) refuse(fmt::format("'{:.64}' has no value", name));
  const Symbol& found = scope_.symbols.at(name);
  const auto part = [&](int which) {
    if (!found.is_array)
      return plain(builder_.add({.op = Op::scalar, .source = found.index + which}));
    const Element element = scope_.arrays[found.index].element;
    const Type type = element == Element::real      ? Type::real
                      : element == Element::boolean ? Type::boolean
                                                    : Type::integer;
    return plain(
        builder_.add({.op = Op::load, .type = type, .source = found.index, .part = which}));
  };
  if (name == by_) return {Kind::dual, 0, {part(0), plain(builder_.constant(1))}};
  return found.is_complex ? Number{Kind::complex, 0, {part(0), part(1)}} : part(0);
}

Number Translator::expand(const Definition& definition, const Numbers& arguments, Frame frame) {
  if (arguments.size() != definition.parameters.size())
    refuse(wrong_count(definition.name, definition.parameters.size(), arguments.size()));
  for (std::size_t i = 0; i < arguments.size(); ++i)
    frame.arguments[definition.parameters[i]] = arguments[i];
  return visit(definition.body, frame);
}

Number Translator::call(const std::string& name, const Numbers& arguments) {
  const bool is_extreme = name == "min" || name == "max";
  if (name == "sum" || name == "mean" || (is_extreme && arguments.size() == 1))
    refuse("a reduction takes one argument, and must enclose the whole expression of a jit case");
  if (is_extreme && arguments.size() > 2) {
    Number extreme = arguments[0];
    for (std::size_t i = 1; i < arguments.size(); ++i)
      extreme = call(name, {extreme, arguments[i]});
    return extreme;
  }
  const std::optional<std::size_t> arity = arity_of(name);
  if (!arity) {
    refuse(fmt::format("there is no function '{:.64}'; a product needs *, and names are lower case",
                       name));
  }
  if (*arity != arguments.size()) refuse(wrong_count(name, *arity, arguments.size()));
  if (const Definition* found = library_definition(name))
    return expand(*found, arguments, {.in_library = true});

  if (name == "select" && arguments[0].is_complex()) refuse("a condition cannot be complex");
  if (const auto exponent = name == "pow" ? whole(arguments[1], max_whole_power) : std::nullopt)
    return whole_power(arguments[0], *exponent);
  const Kind kind = std::ranges::max(arguments, {}, &Number::kind).kind;
  if (name == "dual" && kind != Kind::dual) return {Kind::dual, 0, arguments};
  if ((name == "value" || name == "slope") && kind != Kind::dual)
    return split(arguments[0], Kind::dual)[name == "value" ? 0 : 1];
  return kind == Kind::plain ? call_plain(name, arguments) : call_by_parts(name, arguments, kind);
}

Number Translator::call_by_parts(const std::string& name, const Numbers& arguments, Kind kind) {
  const char* adjective = kind == Kind::dual ? "dual" : "complex";
  const bool by_real = kind == Kind::complex && name == "divide" && arguments[1].kind != kind;
  const Definition* rule =
      library_definition(fmt::format("{}_{}{}", adjective, name, by_real ? "_by_real" : ""));
  if (rule == nullptr) {
    refuse(fmt::format("{} takes no {} number", name.starts_with("less") ? "a comparison" : name,
                       adjective));
  }
  Numbers parts;
  for (const Number& argument : arguments)
    std::ranges::move(split(argument, kind), std::back_inserter(parts));
  return expand(*rule, parts, {.in_library = true});
}

Number Translator::call_plain(const std::string& name, const Numbers& arguments) {
  const auto real = [&](const Number& part) {
    return plain(builder_.convert(part.id, Type::real));
  };
  if (name == "complex") return {Kind::complex, 0, {real(arguments[0]), real(arguments[1])}};
  if (name == "real" || name == "imag")
    return split(arguments[0], Kind::complex)[name == "real" ? 0 : 1];
  if (name == "index") {
    const auto axis = whole(arguments[0], scope_.rank - 1);
    if (!axis || *axis < 0 || scope_.rank > max_rank)
      refuse(fmt::format("index takes an axis, from 0, of arrays with up to {}", max_rank));
    return plain(builder_.add({.op = Op::coordinate,
                               .type = Type::integer,
                               .source = max_rank - scope_.rank + static_cast<int>(*axis)}));
  }
  std::vector<Id> operands(arguments.size());
  std::ranges::transform(arguments, operands.begin(), &Number::id);
  return plain(builder_.apply(*op_named(name), operands));
}

Number Translator::whole_power(const Number& base, std::int64_t exponent) {
  if (const auto known = base.kind == Kind::plain ? builder_.constant_of(base.id) : std::nullopt) {
    const double power = std::pow(*known, exponent);
    const Type type =
        std::max(builder_.type_of(base.id), exponent < 0 ? Type::real : Type::integer);
    if (std::isfinite(power)) return plain(builder_.constant(power, type));
  }
  const Number one = plain(builder_.constant(1));
  if (exponent < 0) return whole_power(call("divide", {one, base}), -exponent);
  if (exponent <= 1) return exponent == 0 ? one : base;
  const Number root = whole_power(base, exponent / 2);
  const Number square = call("multiply", {root, root});
  return exponent % 2 == 0 ? square : call("multiply", {square, base});
}

Number Translator::neighbour(const Number& array, const Numbers& offsets) {
  if (array.kind != Kind::plain)
    return {
        array.kind, 0, {neighbour(array.parts[0], offsets), neighbour(array.parts[1], offsets)}};
  Instruction load = builder_.code()[array.id];
  if (load.op != Op::load || load.offset != Sides{}) refuse("only an array has neighbours");
  if (scope_.rank > max_rank) refuse(fmt::format("neighbours need at most {} axes", max_rank));
  if (std::ssize(offsets) != scope_.rank)
    refuse(fmt::format("give an offset for each axis, of which the arrays have {}", scope_.rank));
  for (int axis = 0; axis < scope_.rank; ++axis) {
    const auto offset = whole(offsets[axis], max_offset);
    if (!offset) refuse("an offset must be a whole constant, from -2^20 to 2^20");
    load.offset[max_rank - scope_.rank + axis] = *offset;
  }
  return plain(builder_.add(load));
}

std::optional<std::int64_t> Translator::whole(const Number& number, double limit) const {
  const auto value = number.kind == Kind::plain ? builder_.constant_of(number.id) : std::nullopt;
  if (!value || *value != std::trunc(*value) || std::abs(*value) > limit) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::string Translator::type_text(const Number& number) const {
  constexpr std::array names{"boolean", "integer", "real"};
  if (number.kind == Kind::plain) return names[static_cast<int>(builder_.type_of(number.id))];
  return number.kind == Kind::complex ? "complex" : number.is_complex() ? "dual complex" : "dual";
}

std::string Translator::tree(const Node& node, int depth) const {
  const std::string label =
      node.kind == Node::Kind::neighbour ? "neighbour"
      : node.name.empty()
          ? fmt::format("{}{}", node.number, node.kind == Node::Kind::imaginary ? "i" : "")
          : node.name;
  std::string text =
      fmt::format("{:{}}{}: {}\n", "", 2 * std::min(depth, max_nesting), label, types_.at(&node));
  for (const Node& child : node.children) text += tree(child, depth + 1);
  return text;
}

}  // namespace reprise::jit
