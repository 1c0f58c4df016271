#include "formats/key_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_file_bytes = 1 << 20;

class KeyFile {
 public:
  explicit KeyFile(std::vector<Parameter> keys) : keys_(std::move(keys)) {
    std::erase_if(keys_, [](const Parameter& key) { return key.type == ParameterType::file; });
    for (const Parameter& key : keys_) names_.push_back(boost::to_upper_copy(key.name));
  }

  void add(const std::string& line, std::size_t number) {
    const std::string text = boost::trim_copy(line.substr(0, line.find('#')));
    if (text.empty()) return;
    const std::optional<Setting> setting = setting_in(text);
    if (!setting && entries_.empty()) return;  // A title.
    if (!setting) throw InputError(fmt::format("expected KEY = value, not '{}'", text));

    const std::size_t index = index_of_name("key", setting->key, names_);
    const Entry entry{value_of(keys_[index], setting->value), number};
    if (const auto [first, is_new] = entries_.emplace(keys_[index].name, entry); !is_new) {
      throw InputError(
          fmt::format("{} is repeated; it is also on line {}", names_[index], first->second.line));
    }
  }

  Values values() const {
    Values found;
    for (const auto& [name, entry] : entries_) found.emplace(name, entry.value);
    return found;
  }

 private:
  struct Entry {
    Value value;
    std::size_t line;
  };

  // Without an equals sign, a line is a setting if it has two words: a key or else a number.
  std::optional<Setting> setting_in(const std::string& text) const {
    const std::size_t equals = text.find('=');
    const std::size_t split = equals != std::string::npos ? equals : text.find_first_of(" \t:");
    if (split == std::string::npos || split == 0) return std::nullopt;
    Setting setting{boost::trim_copy(text.substr(0, split)),
                    boost::trim_copy_if(text.substr(split), boost::is_any_of(" \t=:;,\"'"))};
    if (equals != std::string::npos) return setting;
    const bool is_key = std::ranges::count(names_, boost::to_upper_copy(setting.key)) > 0;
    const bool is_number = setting.value.find_first_not_of("0123456789+-.eE") == std::string::npos;
    const bool is_word =
        !setting.value.empty() && setting.value.find_first_of(" \t") == std::string::npos;
    return is_word && (is_key || is_number) ? std::optional(setting) : std::nullopt;
  }

  static Value value_of(const Parameter& key, std::string text) {
    const std::size_t exponent = text.find_first_not_of("0123456789+-.");
    const bool is_fortran = key.type != ParameterType::text && exponent != std::string::npos &&
                            exponent > 0 && (text[exponent] == 'd' || text[exponent] == 'D');
    if (is_fortran) text[exponent] = 'e';
    return parse_value(key, text);
  }

  std::vector<Parameter> keys_;
  std::vector<std::string> names_;
  std::map<std::string, Entry> entries_;
};

}  // namespace

Values read_key_file(const std::string& path, std::vector<Parameter> keys) {
  KeyFile file(std::move(keys));
  const std::string text = read_text(path, max_file_bytes);
  for (const auto& [line, number] : lines_of(text)) {
    try {
      file.add(std::string(line), number);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, line {}: {}", path, number, error.what()));
    }
  }
  return file.values();
}

}  // namespace reprise::harness
