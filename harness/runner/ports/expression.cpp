#include "harness/runner/ports/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

// This bounds the nesting too.
constexpr std::size_t max_length = 200;

// NOLINTBEGIN(misc-no-recursion)
class Parser {
 public:
  Parser(std::string_view text, const Values& names, Quotients quotients)
      : rest_(text), names_(names), quotients_(quotients) {}

  double whole() {
    if (rest_.size() > max_length) throw InputError("it has over 200 characters");
    const double value = sum();
    if (!take("") || !rest_.empty()) throw unexpected();
    return value;
  }

 private:
  InputError unexpected() const {
    return InputError(rest_.empty() ? "it ends too soon"
                                    : fmt::format("'{}' is out of place", rest_));
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    const bool is_there = rest_.starts_with(token);
    if (is_there) rest_.remove_prefix(token.size());
    return is_there;
  }

  double before(std::string_view token) {
    const double value = sum();
    if (!take(token)) throw unexpected();
    return value;
  }

  double sum() {
    for (double value = product();;) {
      if (take("+")) {
        value += product();
      } else if (take("-")) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  double product() {
    for (double value = power();;) {
      if (take("*")) {
        value *= power();
      } else if (take("%")) {
        value = std::fmod(value, power());
      } else if (const bool rounds = take("//"); rounds || take("/")) {
        value /= power();
        if (rounds || quotients_ == Quotients::whole) value = std::floor(value);
      } else {
        return value;
      }
    }
  }

  double power() {
    if (take("-")) return -power();
    const double base = operand();
    return take("^") || take("**") ? std::pow(base, power()) : base;
  }

  double operand() {
    if (take("(")) return before(")");
    if (const bool is_min = take("min("); is_min || take("max(")) {
      const double first = before(",");
      return is_min ? std::min(first, before(")")) : std::max(first, before(")"));
    }
    if (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0) return named();
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) throw unexpected();
    rest_ = {end, rest_.end()};
    return value;
  }

  double named() {
    const std::string name(rest_.begin(), std::ranges::find_if(rest_, [](unsigned char letter) {
                             return std::isalnum(letter) == 0 && letter != '_';
                           }));
    rest_.remove_prefix(name.size());
    std::vector<std::string> known;
    for (const auto& [key, value] : names_) {
      if (std::holds_alternative<double>(value) || std::holds_alternative<std::int64_t>(value))
        known.push_back(key);
    }
    if (known.empty())
      throw InputError(fmt::format("it has '{}', but there are no \"sizes\"", name));
    const Value& value = names_.at(known[index_of_name("size", name, known)]);
    return std::holds_alternative<double>(value)
               ? std::get<double>(value)
               : static_cast<double>(std::get<std::int64_t>(value));
  }

  std::string_view rest_;
  const Values& names_;
  Quotients quotients_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

double evaluate(std::string_view expression, const Values& names, Quotients quotients) {
  try {
    const double value = Parser(expression, names, quotients).whole();
    if (!std::isfinite(value)) throw InputError("it has no finite value");
    return value;
  } catch (const InputError& error) {
    throw InputError(fmt::format("in '{:.60}', {}", expression, error.what()));
  }
}

}  // namespace reprise::harness
