// Compares two logs line by line.
#pragma once

#include "formats/text_output.hpp"
#include "harness/core/agreement/array_check.hpp"

namespace reprise::harness {

using Lines = std::vector<TextLine>;

// One agreement for each quantity, or one for the first line whose words differ.
Agreements judge_log(const std::string& name, const Lines& got_lines, const Lines& expected_lines,
                     const Accuracy& accuracy);

}  // namespace reprise::harness
