// Formulas as parameters, and their free names. Everything here throws InputError.
#pragma once

#include <complex>
#include <set>
#include <string>
#include <vector>

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/parameters.hpp"
#include "reference/jit/compile.hpp"

namespace reprise::harness::formula_reader {

inline constexpr std::size_t max_names = 64;

// Runs `action`, and puts the parameter's name before a formula's error.
template <class Action>
decltype(auto) naming(const std::string& parameter, const Action& action) {
  try {
    return action();
  } catch (const jit::FormulaError& error) {
    throw InputError(parameter + ", " + error.what());
  }
}

// A value may be a formula too: 2*pi*700e3.
std::complex<double> number_of(const std::string& parameter, const std::string& text);
double real_of(const std::string& parameter, const std::string& text);

// The parts of a list, without the spaces around them. A separator within brackets does not count.
std::vector<std::string> split_list(const std::string& text, const std::string& separators);

// Gathers the names that a case's formulas need values for, in the order of their first use.
class Names {
 public:
  // The `supplied` names are not looked for among the parameters.
  explicit Names(const Parameters& parameters, std::set<std::string> supplied = {})
      : parameters_(parameters), supplied_(std::move(supplied)) {}

  // The `variables` are the solver's own, such as `t`.
  jit::Formula read(const std::string& parameter, const std::string& text,
                    const std::vector<std::string>& variables = {});
  void add(const std::string& name);

  const std::vector<std::string>& all() const { return names_; }
  bool uses(const std::string& name) const;
  std::string text(const std::string& name) const {
    return to_string(parameters_.values().at(name));
  }

  // A free name that no formula uses is most likely a misspelt parameter.
  void require_all_used() const;

 private:
  const Parameters& parameters_;
  std::set<std::string> supplied_;
  std::vector<std::string> names_;
};

}  // namespace reprise::harness::formula_reader
