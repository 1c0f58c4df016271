// What the JSON files that we write have in common.
#pragma once

#include "harness/core/support/json.hpp"

namespace reprise::harness {

inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

inline std::string file_text(const Json& json) {
  return to_text(json, 1) + "\n";
}

}  // namespace reprise::harness
