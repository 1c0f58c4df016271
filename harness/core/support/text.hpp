// Text for people: names, suggestions and quantities.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::harness {

// Names match whatever their letter case, and whether typed with '-' or '_'.
bool same_name(std::string_view a, std::string_view b);

// The position of `name` in `known`. Otherwise throws InputError with the nearest name, if one is
// near, and the choices. `what` is a noun, such as "workload".
std::size_t index_of_name(std::string_view what, std::string_view name,
                          const std::vector<std::string>& known);

template <class Range>
std::vector<std::string> names_of(const Range& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

// Words joined into one line that a POSIX shell splits back into the same words.
std::string shell_command(const std::vector<std::string>& words);

// Valid UTF-8 on one line: control characters, which a terminal would obey, become spaces.
std::string printable(const std::string& text);

// Three significant digits and an SI prefix: "685 us", "3.14 TB/s".
std::string format_quantity(double value, std::string_view unit);

// Lines of at most `width` columns, each ended by a newline; all but the first start with `indent`
// spaces. A longer word gets a line of its own.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width = 100);

}  // namespace reprise::harness
