#include "reference/kernel_cost/formula.hpp"

#include <algorithm>

namespace reprise::kernel_cost {
namespace {

using Kind = Formula::Kind;

std::string symbol_of(Kind kind) {
  return Formula::kind_names[static_cast<int>(kind)];
}

std::string grouped(const Formula& formula) {
  const bool compound = formula.kind >= Kind::sum && formula.kind <= Kind::bit_and;
  return compound ? "(" + formula.text() + ")" : formula.text();
}

std::string sum_text(const std::vector<Formula>& terms) {
  std::string text;
  for (const Formula& part : terms) {
    const std::string term = part.kind == Kind::product ? part.text() : grouped(part);
    text += text.empty() ? term : term.starts_with('-') ? " - " + term.substr(1) : " + " + term;
  }
  return text;
}

std::string product_text(const std::vector<Formula>& factors) {
  std::string text;
  for (auto factor = factors.begin(); factor != factors.end();) {
    const auto other =
        std::find_if(factor, factors.end(), [&](const Formula& one) { return one != *factor; });
    text += (text.empty() ? "" : " ") + grouped(*factor);
    if (other - factor > 1) text += "^" + std::to_string(other - factor);
    factor = other;
  }
  return text.starts_with("-1 ") ? "-" + text.substr(3) : text;
}

Integer floor_quotient(const Integer& a, const Integer& positive) {
  return a / positive - (a % positive < 0 ? 1 : 0);
}

std::optional<Integer> apply(Kind kind, const Integer& a, const Integer& b) {
  if (kind == Kind::minimum) return std::min(a, b);
  if (kind == Kind::maximum) return std::max(a, b);
  if (kind == Kind::bit_and) return a & b;
  if (kind == Kind::quotient || kind == Kind::remainder) {
    if (b == 0) return std::nullopt;
    return kind == Kind::quotient ? a / b : a % b;
  }
  if (kind == Kind::ceiling || kind == Kind::bit_width) {
    if (b <= 0) return std::nullopt;
    if (kind == Kind::ceiling) return -floor_quotient(-a, b);
    return a < b ? 0 : Integer(msb(a / b) + 1);
  }
  if (b < 0 || b > 64) return std::nullopt;
  const Integer power = Integer(1) << static_cast<unsigned>(b);
  if (kind == Kind::shift_right) return floor_quotient(a, power);
  return a - power * floor_quotient(kind == Kind::as_signed ? a + power / 2 : a, power);
}

}  // namespace

Formula Formula::of(Kind kind, std::vector<Formula> parts) {
  if (kind == Kind::sum || kind == Kind::product) {
    Formula neutral = of(kind == Kind::sum ? 0 : 1);
    std::erase(parts, neutral);
    if (parts.empty()) return neutral;
    if (parts.size() == 1) return parts.front();
  }
  return {kind, 0, "", std::move(parts)};
}

std::string Formula::text() const {
  switch (kind) {
    case Kind::number: return std::to_string(number);
    case Kind::name: return name;
    case Kind::sum: return sum_text(parts);
    case Kind::product: return product_text(parts);
    case Kind::minimum:
    case Kind::maximum:
      return symbol_of(kind) + "(" + parts[0].text() + ", " + parts[1].text() + ")";
    case Kind::ceiling:
    case Kind::bit_width:
      return symbol_of(kind) + "(" +
             (parts[1] == of(1) ? parts[0].text() : grouped(parts[0]) + " / " + grouped(parts[1])) +
             ")";
    case Kind::as_unsigned:
    case Kind::as_signed:
      return (kind == Kind::as_signed ? "int" : "uint") + parts[1].text() + "(" + parts[0].text() +
             ")";
    default: return grouped(parts[0]) + " " + symbol_of(kind) + " " + grouped(parts[1]);
  }
}

int Formula::depth() const {
  int deepest = 0;
  for (const Formula& part : parts) deepest = std::max(deepest, part.depth() + 1);
  return deepest;
}

std::set<std::string> Formula::names() const {
  if (kind == Kind::name) return {name};
  std::set<std::string> found;
  for (const Formula& part : parts) found.merge(part.names());
  return found;
}

std::optional<Integer> Formula::at(
    const std::function<std::int64_t(const std::string&)>& value_of) const {
  if (kind == Kind::number) return number;
  if (kind == Kind::name) return value_of(name);
  std::optional<Integer> result;
  for (const Formula& part : parts) {
    const std::optional<Integer> value = part.at(value_of);
    if (!value) return std::nullopt;
    result = !result                 ? value
             : kind == Kind::sum     ? *result + *value
             : kind == Kind::product ? *result * *value
                                     : apply(kind, *result, *value);
  }
  return result;
}

}  // namespace reprise::kernel_cost
