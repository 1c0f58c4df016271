#include "harness/core/workload/lists.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t max_list_length = 8000;
constexpr std::size_t max_dims_length = 100;

std::vector<std::string> split(const std::string& text, const char* separator) {
  const std::regex pattern(separator);
  const std::string list = boost::trim_copy_if(text, boost::is_any_of(" \t\r\n()[]"));
  return {std::sregex_token_iterator(list.begin(), list.end(), pattern, -1), {}};
}

}  // namespace

std::vector<double> parse_reals(const std::string& name, const std::string& text, double min,
                                double max) {
  if (text.size() > max_list_length)
    throw InputError(fmt::format("{} is longer than {} characters", name, max_list_length));
  // Where something else separates the numbers, a bare comma is a decimal one, and is refused.
  static const std::regex other_separator(R"(;|[\d.]\s+[-+.\d]|\d,\d+,\s)");
  const char* separator =
      std::regex_search(text, other_separator) ? R"(\s*;\s*|\s*,\s+|\s+)" : R"(\s*,\s*)";
  const Parameter each = real_parameter(name.c_str(), "", min, max, "");
  std::vector<double> numbers;
  for (const std::string& word : split(text, separator))
    numbers.push_back(std::get<double>(parse_value(each, word)));
  if (numbers.empty()) throw InputError(name + " needs at least one number");
  return numbers;
}

std::vector<int> parse_sides(const std::string& dims, double max_sites) {
  const Parameter side = integer_parameter("each side", "", 1, 1 << 24, "");
  try {
    if (dims.size() > max_dims_length) throw InputError("it is too long");
    const std::vector<std::string> words = split(dims, R"(\s*[,;xX]\s*|\s+)");
    if (words.size() != 2 && words.size() != 3) throw InputError("it needs two or three sides");
    std::vector<int> sides;
    double sites = 1;
    for (const std::string& word : words) {
      sides.push_back(static_cast<int>(std::get<std::int64_t>(parse_value(side, word))));
      sites *= sides.back();
    }
    if (sites > max_sites)
      throw InputError(fmt::format("that is over 2^{:.0f} sites", std::log2(max_sites)));
    return sides;
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("dims must be like 64,64 or 16,16,16, not '{:.100}': {}", dims, error.what()));
  }
}

}  // namespace reprise::harness
