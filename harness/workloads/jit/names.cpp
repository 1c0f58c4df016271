#include "harness/workloads/jit/names.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "harness/core/support/text.hpp"

namespace reprise::harness::formula_reader {

std::complex<double> number_of(const std::string& parameter, const std::string& text) {
  try {
    return jit::constant_value(jit::parse(text));
  } catch (const jit::FormulaError& error) {
    throw InputError(
        fmt::format("{} must be a number, not '{:.60}' ({}){}", parameter, text, error.what(),
                    text.find(',') == std::string::npos ? "" : "; use a decimal point"));
  }
}

double real_of(const std::string& parameter, const std::string& text) {
  const std::complex<double> number = number_of(parameter, text);
  if (number.imag() != 0)
    throw InputError(fmt::format("{} must be real, not '{}'", parameter, text));
  return number.real();
}

std::vector<std::string> split_list(const std::string& text, const std::string& separators) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (depth == 0 && separators.find(letter) != std::string::npos) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  for (std::string& part : parts) boost::trim(part);
  return parts;
}

jit::Formula Names::read(const std::string& parameter, const std::string& text,
                         const std::vector<std::string>& variables) {
  return naming(parameter, [&] {
    jit::Formula formula = jit::parse(text);
    for (const jit::Node& node : formula.free_names()) {
      const std::string& name = node.name;
      if (std::ranges::count(variables, name) > 0) continue;
      if (!supplied_.contains(name) &&
          !(parameters_.values().contains(name) && parameters_.has(name))) {
        throw jit::FormulaError(
            node.column,
            fmt::format("'{0:.64}' has no value; give it one with --set {0:.64}=VALUE", name));
      }
      add(name);
    }
    return formula;
  });
}

void Names::add(const std::string& name) {
  if (!uses(name)) names_.push_back(name);
  if (names_.size() > max_names)
    throw InputError(fmt::format("the formulas have more than {} names", max_names));
}

bool Names::uses(const std::string& name) const {
  return std::ranges::count(names_, name) > 0;
}

void Names::require_all_used() const {
  std::vector<std::string> known;
  for (const auto& [name, value] : parameters_.values()) {
    if (uses(name) || !parameters_.free_names().contains(name)) known.push_back(name);
  }
  for (const std::string& name : parameters_.free_names()) {
    if (uses(name)) continue;
    const std::string& near = known[index_of_name("parameter", name, known)];
    throw InputError(fmt::format(
        "unknown parameter '{}'; beside formulas the spelling matters, so write '{}'", name, near));
  }
}

}  // namespace reprise::harness::formula_reader
