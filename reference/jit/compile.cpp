#include "reference/jit/compile.hpp"

#include <algorithm>

#include "reference/jit/translator.hpp"

namespace reprise::jit {
namespace {

using Kind = Number::Kind;

Reduction reduction_of(const Formula& formula) {
  static const std::map<std::string, Reduction> known{{"sum", Reduction::sum},
                                                      {"mean", Reduction::mean},
                                                      {"min", Reduction::min},
                                                      {"max", Reduction::max}};
  const Node& top = formula.expression;
  const bool is_replaced = std::ranges::any_of(formula.definitions, [&](const Definition& own) {
    return own.name == top.name && !own.parameters.empty();
  });
  const bool reduces = top.kind == Node::Kind::call && top.children.size() == 1 && !is_replaced &&
                       known.contains(top.name);
  return reduces ? known.at(top.name) : Reduction::none;
}

// An integer result is as wide as the arrays of integers.
Element element_for(Type type, const Scope& scope, Reduction reduction) {
  if (type != Type::integer) return type == Type::real ? Element::real : Element::boolean;
  const auto has = [&](Element element) {
    return std::ranges::count(scope.arrays, element, &ArrayType::element) > 0;
  };
  const bool is_narrow = has(Element::i32) && !has(Element::i64) && reduction == Reduction::none;
  return is_narrow ? Element::i32 : Element::i64;
}

}  // namespace

void Scope::add_scalar(const std::string& name, bool is_complex) {
  symbols[name] = {false, scalars, is_complex};
  scalars += is_complex ? 2 : 1;
}

void Scope::add_array(const std::string& name, ArrayType type) {
  symbols[name] = {true, static_cast<int>(arrays.size()), type.parts == 2};
  arrays.push_back(type);
}

Compiled compile(const Formula& formula, const Scope& scope, Precision precision,
                 Boundary boundary) {
  const Reduction reduction = reduction_of(formula);
  const Node& top = formula.expression;
  const Node& mapped = reduction == Reduction::none ? top : top.children[0];
  Builder builder;
  Translator translator(formula, scope, builder);
  const Number number = translator.translate(mapped);
  if (number.kind != Kind::plain && (reduction == Reduction::min || reduction == Reduction::max))
    throw FormulaError(top.column, top.name + " takes no complex or dual number");

  Compiled compiled{.program = {precision, scope.arrays, scope.scalars, boundary, reduction},
                    .is_complex = number.is_complex(),
                    .is_dual = number.kind == Kind::dual,
                    .tree = reduction == Reduction::none
                                ? translator.tree(mapped)
                                : top.name + "\n" + translator.tree(mapped, 1)};
  Program& program = compiled.program;
  const Type type = number.kind == Kind::plain ? builder.type_of(number.id) : Type::real;
  for (const Number& half : compiled.is_dual ? number.parts : std::vector{number}) {
    for (const Number& part :
         compiled.is_complex ? translator.split(half, Kind::complex) : std::vector{half})
      program.results.push_back(builder.convert(part.id, type));
  }
  program.result = element_for(type, scope, reduction);
  program.code = builder.code();
  program.prune();
  return compiled;
}

std::complex<double> constant_value(const Formula& formula) {
  Builder builder;
  const Scope nothing;
  Translator translator(formula, nothing, builder);
  const Number number = translator.translate(formula.expression);
  if (number.kind == Kind::dual) throw FormulaError(1, "a value cannot be dual");
  const std::vector<Number> parts = translator.split(number, Kind::complex);
  const auto real = builder.constant_of(parts[0].id);
  const auto imaginary = builder.constant_of(parts[1].id);
  if (!real || !imaginary) throw FormulaError(formula.expression.column, "it is not finite");
  return {*real, *imaginary};
}

void Functions::add(const Formula& formula, const std::optional<std::string>& by) {
  Translator translator(formula, scope_, builder_, by);
  Number number = translator.translate(formula.expression);
  if (by) number = translator.split(number, Kind::dual)[1];
  if (number.kind != Kind::plain)
    throw FormulaError(formula.expression.column, "it must be real; take real() or value() of it");
  results_.push_back(builder_.convert(number.id, Type::real));
}

Program Functions::program(Precision precision) const {
  Program program{.precision = precision,
                  .scalars = scope_.scalars,
                  .code = builder_.code(),
                  .results = results_};
  program.prune();
  return program;
}

}  // namespace reprise::jit
