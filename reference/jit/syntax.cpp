#include "reference/jit/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <set>

namespace reprise::jit {
namespace {

using Kind = Node::Kind;

struct Operator {
  std::string_view symbol;
  const char* name;
  int precedence;
};

constexpr int comparison = 3;
constexpr int prefix = 6;
// A symbol comes before those that it starts with.
constexpr std::array<Operator, 17> operators{{{"||", "or", 1},
                                              {"|", "or", 1},
                                              {"&&", "and", 2},
                                              {"&", "and", 2},
                                              {"<=", "less_equal", comparison},
                                              {">=", "greater_equal", comparison},
                                              {"==", "equal", comparison},
                                              {"!=", "not_equal", comparison},
                                              {"<", "less", comparison},
                                              {">", "greater", comparison},
                                              {"**", "pow", 7},
                                              {"^", "pow", 7},
                                              {"+", "add", 4},
                                              {"-", "subtract", 4},
                                              {"*", "multiply", 5},
                                              {"/", "divide", 5},
                                              {"%", "mod", 5}}};

bool is_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

template <class... Children>
Node operation(const char* name, int column, Children&&... children) {
  Node node{Kind::operation, column, name};
  (node.children.push_back(std::forward<Children>(children)), ...);
  return node;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) { advance(0); }

  Formula formula() {
    Formula formula;
    for (;;) {
      Node node = expression();
      if (!accept("=")) {
        accept(";");
        if (at_ < text_.size()) expected("an operator");
        formula.expression = std::move(node);
        return formula;
      }
      formula.definitions.push_back(definition(node));
      if (!accept(";")) expected("';', and then an expression");
    }
  }

 private:
  int column() const { return static_cast<int>(at_) + 1; }
  char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  void advance(std::size_t letters) {
    at_ = std::min(text_.size(), text_.find_first_not_of(" \t\r\n", at_ + letters));
  }

  bool accept(std::string_view symbol) {
    const bool found = text_.substr(at_).starts_with(symbol);
    if (found) advance(symbol.size());
    return found;
  }

  [[noreturn]] void expected(const std::string& what) const {
    const std::string found = at_ == text_.size() ? "the end"
                              : next() > ' ' && next() <= '~'
                                  ? fmt::format("'{}'", next())
                                  : "a character that is not plain ASCII";
    throw FormulaError(column(), fmt::format("expected {}, but found {}", what, found));
  }

  Definition definition(const Node& head) {
    if (head.kind != Kind::name && head.kind != Kind::call)
      throw FormulaError(head.column, "only a name can be defined; to compare, write ==");
    Definition made{head.name};
    for (const Node& parameter : head.children) {
      if (parameter.kind != Kind::name || std::ranges::count(made.parameters, parameter.name) > 0)
        throw FormulaError(parameter.column, "each parameter must be a name of its own");
      made.parameters.push_back(parameter.name);
    }
    made.body = expression();
    return made;
  }

  Node expression(int least = 0) {
    if (++depth_ > max_nesting)
      throw FormulaError(column(), fmt::format("it is nested more than {} deep", max_nesting));
    Node node = chain(least);
    if (const int start = column(); least == 0 && accept("?")) {
      Node chosen = expression();
      if (!accept(":")) expected("':'");
      node = operation("select", start, std::move(node), std::move(chosen), expression());
    }
    --depth_;
    return node;
  }

  Node chain(int least) {
    Node node = unary();
    for (bool compared = false;;) {
      const auto found = std::ranges::find_if(operators, [&](const Operator& candidate) {
        return text_.substr(at_).starts_with(candidate.symbol);
      });
      if (found == operators.end() || found->precedence < least) return node;
      const int start = column();
      if (compared && found->precedence == comparison)
        throw FormulaError(start, "comparisons do not chain; join them with &&");
      compared = found->precedence == comparison;
      advance(found->symbol.size());
      // Only a power groups to the right.
      const int right = found->precedence + (found->precedence > prefix ? 0 : 1);
      node = operation(found->name, start, std::move(node), expression(right));
    }
  }

  Node unary() {
    const int start = column();
    if (accept("-")) return operation("negate", start, expression(prefix));
    if (accept("!")) return operation("not", start, expression(prefix));
    if (accept("+")) return expression(prefix);
    Node node = primary();
    if (const int bracket = column(); accept("[")) {
      Node neighbour{Kind::neighbour, bracket};
      neighbour.children.push_back(std::move(node));
      list(neighbour, "]");
      return neighbour;
    }
    return node;
  }

  Node primary() {
    if (accept("(")) {
      Node node = expression();
      if (!accept(")")) expected("an operator or ')'");
      return node;
    }
    if (is_digit(next()) || next() == '.') return number();
    if (!is_word(next())) expected("a number, a name or '('");
    const std::string_view rest = text_.substr(at_);
    Node node{Kind::name, column(), {rest.begin(), std::ranges::find_if_not(rest, is_word)}};
    advance(node.name.size());
    if (accept("(")) {
      node.kind = Kind::call;
      list(node, ")");
    }
    return node;
  }

  Node number() {
    Node node{Kind::real, column()};
    const char* start = text_.data() + at_;
    const auto [end, error] = std::from_chars(start, text_.data() + text_.size(), node.number);
    if (error == std::errc::invalid_argument) expected("a number");
    if (error != std::errc()) throw FormulaError(column(), "this number is out of range");
    if (std::all_of(start, end, is_digit) && node.number < 0x1p53) node.kind = Kind::integer;
    at_ += end - start;
    const bool is_imaginary = next() == 'i' || next() == 'j';
    if (is_imaginary) node.kind = Kind::imaginary;
    advance(is_imaginary ? 1 : 0);
    return node;
  }

  void list(Node& node, const std::string& closing) {
    do {
      node.children.push_back(expression());
    } while (accept(","));
    if (!accept(closing)) expected(fmt::format("an operator, ',' or '{}'", closing));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

void collect(const Node& node, const std::vector<std::string>& parameters,
             std::set<std::string>& seen, std::vector<Node>& found) {
  if (node.kind == Kind::name && std::ranges::count(parameters, node.name) == 0 &&
      seen.insert(node.name).second) {
    found.push_back(node);
  }
  for (const Node& child : node.children) collect(child, parameters, seen, found);
}

}  // namespace

std::vector<Node> Formula::free_names() const {
  std::set<std::string> seen{"pi"};
  std::vector<Node> found;
  for (const Definition& definition : definitions) {
    collect(definition.body, definition.parameters, seen, found);
    if (definition.parameters.empty()) seen.insert(definition.name);
  }
  collect(expression, {}, seen, found);
  return found;
}

Formula parse(std::string_view text, std::size_t length_limit) {
  if (text.size() > length_limit) {
    throw FormulaError(static_cast<int>(length_limit) + 1,
                       fmt::format("it is longer than {} characters", length_limit));
  }
  return Parser(text).formula();
}

}  // namespace reprise::jit
