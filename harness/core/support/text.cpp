#include "harness/core/support/text.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

char fold(char c) {
  return c == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (fold(letter) == fold(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
  const auto distance = [&](std::string_view candidate) {
    const bool abbreviated = name.size() >= 3 && same_name(name, candidate.substr(0, name.size()));
    return abbreviated ? 1 : edit_distance(name, candidate);
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest) > name.size() / 2) return ".";
  return fmt::format("; did you mean '{}'?", *nearest);
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=./:,@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, fold, fold);
}

std::size_t index_of_name(std::string_view what, std::string_view name,
                          const std::vector<std::string>& known) {
  auto found = std::ranges::find(known, name);
  if (found == known.end()) {
    found = std::ranges::find_if(known, [&](const auto& other) { return same_name(name, other); });
  }
  if (found != known.end()) return found - known.begin();
  throw InputError(fmt::format("unknown {} '{}'{} Choose from: {}", what, name,
                               suggestion(name, known), fmt::join(known, ", ")));
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

std::string printable(const std::string& text) {
  using boost::locale::conv::utf_to_utf;
  std::u32string letters = utf_to_utf<char32_t>(text);
  const auto is_control = [](char32_t c) {
    const bool reorders_text = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return c < ' ' || (c >= 0x7f && c < 0xa0) || c == 0xfffe || c == 0xffff || reorders_text;
  };
  std::ranges::replace_if(letters, is_control, U' ');
  return utf_to_utf<char>(letters);
}

std::string format_quantity(double value, std::string_view unit) {
  constexpr std::array prefixes{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
  constexpr std::size_t plain = 3;
  std::size_t prefix = plain;
  for (; value != 0 && std::abs(value) < 0.9995 && prefix > 0; --prefix) value *= 1000;
  // Nobody counts in kiloseconds.
  const std::size_t largest = unit == "s" ? plain : prefixes.size() - 1;
  for (; std::abs(value) >= 999.5 && prefix < largest; ++prefix) value /= 1000;
  const int decimals = value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}{}", value, decimals, prefixes[prefix], unit);
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
  std::string wrapped;
  for (std::size_t room = width; text.size() > room; room = width - indent) {
    std::size_t cut = text.rfind(' ', room);
    const std::size_t first_word = text.find_first_not_of(' ');
    if (cut == std::string_view::npos || cut < first_word) cut = text.find(' ', first_word);
    if (cut == std::string_view::npos) break;
    wrapped += fmt::format("{}\n{:{}}", text.substr(0, cut), "", indent);
    text.remove_prefix(cut + 1);
  }
  return wrapped + std::string(text) + "\n";
}

}  // namespace reprise::harness
