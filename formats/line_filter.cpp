#include "formats/line_filter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

// The matcher recurses on each character.
constexpr std::size_t most_characters = 1000;

}  // namespace

LineFilter::LineFilter(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    try {
      if (pattern.empty() || pattern.size() > most_characters)
        throw std::regex_error(std::regex_constants::error_complexity);
      patterns_.emplace_back(pattern);
    } catch (const std::regex_error&) {
      throw InputError(fmt::format(
          "'{:.60}' is no regular expression of 1 to {} characters; write \\* for a star", pattern,
          most_characters));
    }
  }
}

bool LineFilter::operator()(std::string_view line) const {
  line = line.substr(0, most_characters);
  return std::ranges::any_of(patterns_, [&](const std::regex& pattern) {
    return std::regex_search(line.begin(), line.end(), pattern);
  });
}

std::string LineFilter::blanked(std::string_view text) const {
  std::string kept;
  while (!text.empty()) {
    const std::size_t end =
        std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) -
        text.begin();
    kept += (*this)(text.substr(0, end)) ? text.substr(end, 1) : text.substr(0, end + 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return kept;
}

}  // namespace reprise::harness
