// Walks a formula's tree, works out the type of each node, and builds its instructions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reference/jit/compile.hpp"

namespace reprise::jit {

// One instruction's value, or two parts. Those of a dual number may be complex.
struct Number {
  enum class Kind { plain, complex, dual };
  Kind kind = Kind::plain;
  Id id = 0;
  std::vector<Number> parts;

  bool is_complex() const;
};

class Translator {
 public:
  // `by` names a scalar that is taken as a dual number of slope 1.
  Translator(const Formula& formula, const Scope& scope, Builder& builder,
             std::optional<std::string> by = std::nullopt);

  // Of the formula's expression, or a part of it. Throws FormulaError.
  Number translate(const Node& node);
  // The two parts, of which the second is zero for a number of another kind.
  std::vector<Number> split(const Number& number, Number::Kind kind);
  // After translate().
  std::string tree(const Node& node, int depth = 0) const;

 private:
  using Numbers = std::vector<Number>;

  struct Frame {
    std::size_t visible = 0;  // How many of the formula's definitions; none in the library.
    std::map<std::string, Number> arguments;
    bool in_library = false;
  };

  Number visit(const Node& node, const Frame& frame);
  Number evaluate(const Node& node, const Frame& frame);
  Number named(const Node& node, const Frame& frame);
  Number symbol(const std::string& name);
  std::optional<std::size_t> find(const Node& node, const Frame& frame) const;
  Number expand(const Definition& definition, const Numbers& arguments, Frame frame);
  Number call(const std::string& name, const Numbers& arguments);
  Number call_by_parts(const std::string& name, const Numbers& arguments, Number::Kind kind);
  Number call_plain(const std::string& name, const Numbers& arguments);
  Number whole_power(const Number& base, std::int64_t exponent);
  Number neighbour(const Number& array, const Numbers& offsets);
  std::optional<std::int64_t> whole(const Number& number, double limit) const;
  std::string type_text(const Number& number) const;
  [[noreturn]] void refuse(const std::string& cause) const { throw FormulaError(column_, cause); }

  const Formula& formula_;
  const Scope& scope_;
  Builder& builder_;
  std::optional<std::string> by_;
  std::map<std::size_t, Number> defined_;
  std::map<const Node*, std::string> types_;
  int column_ = 1;  // Of the user's node that is under way.
  int visits_ = 0;
};

}  // namespace reprise::jit
