#include "harness/support/json.hpp"

#include <fmt/format.h>

#include <set>
#include <string_view>
#include <vector>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness {

Json read_json(const Path& path, std::uintmax_t max_bytes) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", path.string(), cause));
  };
  const std::string text = read_file(path, max_bytes);
  if (text.empty()) throw refuse("the file is empty");

  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > max_json_depth) throw refuse(fmt::format("nested over {} deep", max_json_depth));
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key && !open_objects.back().insert(parsed).second) {
      throw refuse(fmt::format("the key {} appears twice in one object", to_text(parsed)));
    }
    return true;
  };
  try {
    return Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw refuse(fmt::format("not JSON in UTF-8: {:.200}", message.substr(message.find("] ") + 2)));
  }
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
