// The lines, columns and variables that a user asks to have ignored.
#pragma once

#include <regex>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::harness {

class LineFilter {
 public:
  // Regular expressions, as Python and JavaScript write them. Throws InputError.
  explicit LineFilter(const std::vector<std::string>& patterns = {});

  // Whether one is found in its first 1,000 characters.
  bool operator()(std::string_view line) const;
  // With those lines emptied, so that the others keep their numbers.
  std::string blanked(std::string_view text) const;

 private:
  std::vector<std::regex> patterns_;
};

}  // namespace reprise::harness
