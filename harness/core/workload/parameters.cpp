#include "harness/core/workload/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <regex>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<double> parse_real(std::string_view text) {
  const auto number = parse_whole<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

// Takes 1048576, 1_048_576, 2^20, 2**20 and 1e6.
std::optional<std::int64_t> parse_integer(std::string text) {
  std::erase(text, '_');
  if (const auto plain = parse_whole<std::int64_t>(text)) return plain;

  std::optional<double> number = parse_real(text);
  for (const std::string_view power : {"^", "**"}) {
    const std::size_t split = text.find(power);
    if (split == std::string::npos) continue;
    const auto base = parse_whole<unsigned>(text.substr(0, split));
    const auto exponent = parse_whole<unsigned>(text.substr(split + power.size()));
    if (base && exponent) number = std::pow(*base, *exponent);
  }
  // "1.000" is one to some people and a thousand to others.
  if (text.ends_with(".000")) return std::nullopt;
  if (!number || std::abs(*number) > 0x1p53 || *number != std::trunc(*number)) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::optional<bool> parse_boolean(std::string_view text) {
  const auto is = [&](std::string_view word) { return same_name(text, word); };
  if (is("true") || is("yes") || is("on") || is("1")) return true;
  if (is("false") || is("no") || is("off") || is("0")) return false;
  return std::nullopt;
}

// A shell leaves the tilde of KEY=~/file alone.
std::string expand_home(std::string_view path) {
  const char* home = std::getenv("HOME");
  if (home == nullptr || !path.starts_with("~/")) return std::string(path);
  return home + std::string(path.substr(1));
}

}  // namespace

std::string Parameter::accepts() const {
  std::string range;
  if (std::isfinite(min)) range += fmt::format(" from {}", min);
  if (std::isfinite(max)) range += fmt::format(" {}to {}", range.empty() ? "up " : "", max);
  switch (type) {
    case ParameterType::integer: return "an integer" + range;
    case ParameterType::real: return "a number" + range;
    case ParameterType::boolean: return "true or false";
    case ParameterType::choice: return fmt::format("one of {}", fmt::join(choices, ", "));
    case ParameterType::file: return "a file";
    case ParameterType::text: break;
  }
  return "text";
}

Parameter integer_parameter(const char* name, const char* default_value, double min, double max,
                            const char* help) {
  return {name, ParameterType::integer, default_value, min, max, {}, "", help};
}

Parameter real_parameter(const char* name, const char* default_value, double min, double max,
                         const char* help) {
  return {name, ParameterType::real, default_value, min, max, {}, "", help};
}

Parameter find_parameter(const std::vector<Parameter>& declared, const Setting& setting) {
  static const std::regex free_name(R"([A-Za-z_]\w{0,63})");
  static const std::regex extension(R"(\.([A-Za-z]{3}|gz|GZ)$)");
  const std::vector<std::string> names = names_of(declared);
  const bool is_open = std::ranges::count(names, any_name) > 0;
  const bool is_free = is_open && std::ranges::count(names, setting.key) == 0 &&
                       std::regex_match(setting.key, free_name);
  const auto common = std::ranges::find_if(declared, [&](const Parameter& parameter) {
    return !parameter.common_name.empty() && same_name(parameter.common_name, setting.key);
  });
  Parameter parameter = is_free ? Parameter{.name = setting.key}
                        : common != declared.end()
                            ? *common
                            : declared[index_of_name("parameter", setting.key, names)];
  const std::string& text = setting.value;
  if (is_open && parameter.type == ParameterType::text && text.size() > 4 &&
      std::regex_search(text.end() - 4, text.end(), extension)) {
    parameter.type = ParameterType::file;
  }
  const std::size_t dot = text.rfind('.');
  const bool has_extension =
      dot != std::string::npos && std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0;
  if (parameter.may_be_file && (has_extension || text.find('/') != std::string::npos))
    parameter.type = ParameterType::file;
  return parameter;
}

Setting parse_setting(std::string_view text) {
  const std::size_t split = text.find('=');
  if (split == std::string_view::npos) {
    throw InputError(fmt::format("--set needs KEY=VALUE, not '{}'", text));
  }
  return {std::string(trim(text.substr(0, split))), std::string(text.substr(split + 1))};
}

Value parse_value(const Parameter& parameter, std::string_view text) {
  const std::string_view word = trim(text);
  const auto in_range = [&](auto number) {
    return number && static_cast<double>(*number) >= parameter.min &&
           static_cast<double>(*number) <= parameter.max;
  };
  switch (parameter.type) {
    case ParameterType::integer:
      if (const auto number = parse_integer(std::string(word)); in_range(number)) return *number;
      break;
    case ParameterType::real:
      if (const auto number = parse_real(word); in_range(number)) return *number;
      break;
    case ParameterType::boolean:
      if (const auto flag = parse_boolean(word)) return *flag;
      break;
    case ParameterType::choice:
      return parameter.choices[index_of_name(parameter.name, word, parameter.choices)];
    case ParameterType::file:
      if (!word.empty()) return expand_home(text);
      break;
    case ParameterType::text: return std::string(text);
  }
  const bool has_separator = word.find(',') != std::string_view::npos || word.ends_with(".000");
  throw InputError(
      fmt::format("parameter '{}' must be {}, not '{}'{}", parameter.name, parameter.accepts(),
                  text, has_separator ? " (use a decimal point, and no thousands separator)" : ""));
}

std::uint64_t parse_seed(std::string_view text) {
  if (const auto seed = parse_whole<std::uint64_t>(trim(text))) return *seed;
  if (const auto seed = parse_integer(std::string(trim(text))); seed >= 0) return *seed;
  throw InputError(fmt::format("seed must be an integer from 0 to 2^64 - 1, not '{}'", text));
}

std::string parse_precision(std::string_view text) {
  const std::vector<std::string> names{"f16", "bf16", "tf32", "f32", "f64"};
  return names[index_of_name("precision", text, names)];
}

double parse_seconds(std::string_view what, std::string_view text) {
  if (const auto seconds = parse_real(trim(text)); seconds > 0) return *seconds;
  throw InputError(fmt::format("{} must be a positive number of seconds, not '{}'", what, text));
}

std::string to_string(const Value& value) {
  return std::visit(
      []<class T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "";
        } else {
          return fmt::to_string(held);
        }
      },
      value);
}

void Choices::add(const std::vector<Setting>& more) {
  for (const Setting& setting : more) {
    std::erase_if(made, [&](const Setting& earlier) { return earlier.key == setting.key; });
    made.push_back(setting);
  }
}

Parameters::Parameters(const std::vector<Parameter>& declared, const std::vector<Setting>& settings,
                       const Choices& choices)
    : choices_(choices) {
  for (const Parameter& parameter : declared) {
    const std::string& text = parameter.default_value;
    values_[parameter.name] = text.empty() ? Value() : parse_value(parameter, text);
  }
  values_.erase(any_name);
  for (const Setting& chosen : choices.made)
    values_[chosen.key] = parse_value(find_parameter(declared, chosen), chosen.value);
  for (const auto& [key, text] : settings) {
    const Parameter parameter = find_parameter(declared, {key, text});
    if (const auto [earlier, is_new] = given_.emplace(parameter.name, text); !is_new) {
      throw InputError(fmt::format("parameter '{}' is set twice, to '{}' and '{}'", parameter.name,
                                   earlier->second, text));
    }
    if (!values_.contains(parameter.name)) free_.insert(parameter.name);
    if (parameter.type == ParameterType::file) files_.insert(parameter.name);
    values_[parameter.name] = parse_value(parameter, text);
  }
}

void Parameters::choose(const std::string& name, Value value) {
  if (!given(name) && !choices_.is_final &&
      std::ranges::count(choices_.made, name, &Setting::key) == 0)
    resolve(name, std::move(value));
}

void Parameters::require_exclusive(const std::string& name,
                                   const std::vector<std::string>& others) const {
  for (const std::string& other : others) {
    if (given(name) && given(other)) {
      throw InputError(fmt::format("parameter '{}' cannot be set together with '{}'", other, name));
    }
  }
}

}  // namespace reprise::harness
