// Formulas become a program, which is specialised on the types of their names.
#pragma once

#include <complex>
#include <map>
#include <optional>
#include <string>

#include "reference/jit/builder.hpp"
#include "reference/jit/syntax.hpp"

namespace reprise::jit {

struct Symbol {
  bool is_array = false;
  int index = 0;  // A complex scalar takes two.
  bool is_complex = false;
};

// The free names of formulas.
struct Scope {
  std::map<std::string, Symbol> symbols;
  std::vector<ArrayType> arrays;
  int scalars = 0;
  int rank = 0;  // Of the arrays.

  void add_scalar(const std::string& name, bool is_complex = false);
  void add_array(const std::string& name, ArrayType type);
};

struct Compiled {
  // With `is_complex`, its results are real and imaginary parts; with `is_dual`, the slope's
  // follow.
  Program program;
  bool is_complex = false;
  bool is_dual = false;
  std::string tree;  // With the type of each node.
};

// A map or a reduction over arrays. Throws FormulaError.
Compiled compile(const Formula& formula, const Scope& scope, Precision precision,
                 Boundary boundary = Boundary::clamp);

// Of a formula without free names. Throws FormulaError.
std::complex<double> constant_value(const Formula& formula);

// Real functions of the same scalars, as one program with a result for each.
class Functions {
 public:
  explicit Functions(Scope scope) : scope_(std::move(scope)) {}

  // With `by`, it is the derivative by that name that is added. Throws FormulaError.
  void add(const Formula& formula, const std::optional<std::string>& by = std::nullopt);
  Program program(Precision precision) const;

 private:
  Scope scope_;
  Builder builder_;
  std::vector<Id> results_;
};

}  // namespace reprise::jit
