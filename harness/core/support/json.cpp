#include "harness/core/support/json.hpp"

#include <fmt/format.h>

#include <set>
#include <string_view>
#include <vector>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

[[noreturn]] void refuse(const Path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", path.string(), cause));
}

void require_shallow(const Path& path, int depth) {
  if (depth > max_json_depth) refuse(path, fmt::format("nested over {} deep", max_json_depth));
}

Json parse(const Path& path, const std::string& text, const Json::parser_callback_t& watch) {
  if (text.empty()) refuse(path, "the file is empty");
  try {
    return Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    refuse(path, "not JSON in UTF-8: " + cause_of(error));
  }
}

std::size_t non_finite_prefix(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  if (text.size() == sign || text[sign] < 'A') return 0;  // Most of a file is digits and spaces.
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

}  // namespace

Json read_json(const Path& path, std::uintmax_t max_bytes) {
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    require_shallow(path, depth);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key && !open_objects.back().insert(parsed).second) {
      refuse(path, fmt::format("the key {} appears twice in one object", to_text(parsed)));
    }
    return true;
  };
  return parse(path, read_file(path, max_bytes), watch);
}

// The depth is counted here because the library's callback takes quadratic time on long lists.
Json parse_output(const Path& path, const std::string& text) {
  std::string strict;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') strict += text[i++];
      in_string = c != '"';
    } else if (const auto length = non_finite_prefix(std::string_view(text).substr(i))) {
      strict += "null";
      i += length - 1;
      continue;
    } else {
      in_string = c == '"';
      depth += (c == '{' || c == '[') - (c == '}' || c == ']');
      require_shallow(path, depth);
    }
    strict += text[i];
  }
  try {
    return parse(path, strict, nullptr);
  } catch (const InputError&) {
    if (depth <= 0 || text[text.find_first_not_of(" \t\r\n")] != '{') throw;
    refuse(path, "cut off: the file ends in the middle of its JSON");
  }
}

std::string cause_of(const std::exception& error) {
  std::string_view message = error.what();
  if (message.starts_with("[json.")) message.remove_prefix(message.find("] ") + 2);
  return fmt::format("{:.200}", message);
}

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Fields fields_of(const Json& object, const std::vector<std::string>& keys) {
  if (!object.is_object()) {
    throw InputError(fmt::format("expected an object in {{ }}, not {:.40}", to_text(object)));
  }
  Fields fields;
  for (const auto& [key, value] : object.items()) {
    const std::string& name = keys[index_of_name("key", key, keys)];
    if (!value.is_null() && !fields.emplace(name, value).second) {
      throw InputError(fmt::format("the key \"{}\" appears twice", name));
    }
  }
  return fields;
}

std::string scalar_text(const std::string& key, const Json& value) {
  if (value.is_structured()) {
    throw InputError(fmt::format("\"{}\" must be one value, not {:.40}", key, to_text(value)));
  }
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

std::string required_text(const Fields& fields, const std::string& key) {
  if (!fields.contains(key)) throw InputError(fmt::format("\"{}\" is missing", key));
  return scalar_text(key, fields.at(key));
}

}  // namespace reprise::harness
