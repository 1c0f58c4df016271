#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/core/agreement/check.hpp"

namespace reprise::harness {

// The table shows a passed check's detail. A failed check keeps its own.
inline void add_warnings(Check& check, const std::vector<std::string>& warnings) {
  if (check.passed && !warnings.empty())
    check.detail = fmt::format("warning: {}", fmt::join(warnings, ". Also, "));
}

}  // namespace reprise::harness
