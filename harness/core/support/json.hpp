// JSON as the harness uses it. Include this from sources only: it is slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <optional>
#include <string>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

using Json = nlohmann::ordered_json;

inline constexpr int max_json_depth = 32;

// Allows comments and a byte-order mark. Refuses a repeated key, and nesting past max_json_depth.
Json read_json(const Path& path, std::uintmax_t max_bytes);

// For the text of a file that a program wrote. A bare NaN or Infinity is read as null, and the last
// of a repeated key counts. Refuses a file that is cut off, and nesting past max_json_depth.
Json parse_output(const Path& path, const std::string& text);

// An exception's message, without the JSON library's code for it.
std::string cause_of(const std::exception& error);

using Fields = std::map<std::string, Json>;

// An object's members under their proper names. A null counts as left out. Like the next two, it
// throws InputError.
Fields fields_of(const Json& object, const std::vector<std::string>& keys);
std::string scalar_text(const std::string& key, const Json& value);
std::string required_text(const Fields& fields, const std::string& key);

// Bytes that are not UTF-8, which a file name may hold, become U+FFFD.
std::string to_text(const Json& json, int indent = -1);

}  // namespace reprise::harness

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(ordered_json& json, const std::optional<T>& value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};

// The library's own macro, for ordered JSON. A missing field keeps its default, so files written
// before a field existed still open.
// NOLINTBEGIN(bugprone-macro-parentheses): a type name takes no parentheses
#define REPRISE_JSON_FIELDS(Type, ...)                                                      \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {                        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                \
  }                                                                                         \
  void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {                      \
    const Type nlohmann_json_default_obj{};                                                 \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM_WITH_DEFAULT, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)
