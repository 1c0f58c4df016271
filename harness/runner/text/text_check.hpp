// Compares what two programs printed: tables by their columns' names, and logs line by line.
#pragma once

#include <string_view>

#include "formats/line_filter.hpp"
#include "harness/core/agreement/array_check.hpp"

namespace reprise::harness {

Agreements judge_text(const std::string& name, std::string_view got, std::string_view expected,
                      const Accuracy& accuracy, const LineFilter& is_ignored);

}  // namespace reprise::harness
