// An integer expression in a kernel's parameters: the form that a bound takes.
#pragma once

// GCC raises this falsely inside Boost once it is inlined.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/multiprecision/cpp_int.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace reprise::kernel_cost {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

struct Formula {
  enum class Kind {
    number,
    name,
    sum,
    product,
    // The rest have two parts, a and b.
    quotient,  // These four are as in C++, without overflow.
    remainder,
    shift_right,
    bit_and,
    minimum,
    maximum,
    ceiling,      // Of a / b, for a positive b.
    bit_width,    // Of a / b, or 0 if that is not positive.
    as_unsigned,  // The low b bits of a.
    as_signed,
  };
  static constexpr std::array kind_names{"number", "name", "+",        "*",     "/",
                                         "%",      ">>",   "&",        "min",   "max",
                                         "ceil",   "bits", "unsigned", "signed"};

  Kind kind = Kind::number;
  std::int64_t number = 0;
  std::string name;
  std::vector<Formula> parts;

  static Formula of(std::int64_t number) { return {Kind::number, number}; }
  static Formula named(const std::string& name) { return {Kind::name, 0, name}; }
  // Leaves out zeros from a sum, and ones from a product.
  static Formula of(Kind kind, std::vector<Formula> parts);

  std::string text() const;
  int depth() const;
  std::set<std::string> names() const;
  // Empty where it is undefined, as for a divisor of zero.
  std::optional<Integer> at(const std::function<std::int64_t(const std::string&)>& value_of) const;

  bool operator==(const Formula&) const = default;
};

}  // namespace reprise::kernel_cost
