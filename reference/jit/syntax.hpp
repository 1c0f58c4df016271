// The text of a formula becomes a tree. docs/formulas.md has the grammar.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::jit {

inline constexpr std::size_t max_length = 4096;
inline constexpr int max_nesting = 64;

class FormulaError : public std::invalid_argument {
 public:
  FormulaError(int column, const std::string& cause)
      : std::invalid_argument("column " + std::to_string(column) + ": " + cause) {}
};

struct Node {
  // An operation is a call that no definition can replace: `a + b` is add(a, b).
  enum class Kind { integer, real, imaginary, name, operation, call, neighbour };
  Kind kind = Kind::integer;
  int column = 0;  // From 1.
  std::string name;
  double number = 0;
  std::vector<Node> children;  // Of a neighbour: the array, then its offsets.
};

// `name = body` or `name(parameters) = body`. It sees only the definitions before it.
struct Definition {
  std::string name;
  std::vector<std::string> parameters;
  Node body;
};

struct Formula {
  std::vector<Definition> definitions;
  Node expression;

  // The first use of each name that is neither defined nor `pi`.
  std::vector<Node> free_names() const;
};

// Throws FormulaError.
Formula parse(std::string_view text, std::size_t length_limit = max_length);

}  // namespace reprise::jit
