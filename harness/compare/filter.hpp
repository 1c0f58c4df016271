#pragma once

#include <regex.h>

#include <memory>
#include <optional>
#include <string>

#include "harness/support/errors.hpp"

namespace reprise::harness {

// What --filter keeps: the names that match an extended regular expression, or all.
class NameFilter {
 public:
  explicit NameFilter(const std::optional<std::string>& text) {
    if (!text) return;
    if (regcomp(&pattern_, text->c_str(), REG_EXTENDED | REG_NOSUB) != 0)
      throw InputError("--filter '" + *text + "' is not a regular expression");
    compiled_.reset(&pattern_);
  }
  NameFilter(NameFilter&&) = delete;

  bool keeps(const std::string& name) const {
    return !compiled_ || regexec(&pattern_, name.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t pattern_{};
  std::unique_ptr<regex_t, void (*)(regex_t*)> compiled_{nullptr, regfree};
};

}  // namespace reprise::harness
