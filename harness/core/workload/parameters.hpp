// A parameter is declared once; parsing, errors, `describe` and the report follow from that.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace reprise::harness {

enum class ParameterType { integer, real, boolean, choice, text, file };

struct Parameter {
  std::string name;
  ParameterType type = ParameterType::text;
  // As a user would type it. If empty, the parameter is unset, and `help` says what that means.
  std::string default_value;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;
  std::string unit;
  std::string help;
  // What other workloads call the same idea, which is taken here too. Reports keep `name`.
  std::string common_name;
  bool may_be_file = false;  // Of text: it is a file if it has a folder or an extension.
  bool is_list = false;      // Of text: Python writes an array out, and passes no file for it.

  // "an integer from 1 to 256", "one of uniform, signed".
  std::string accepts() const;
};

Parameter integer_parameter(const char* name, const char* default_value, double min, double max,
                            const char* help);
Parameter real_parameter(const char* name, const char* default_value, double min, double max,
                         const char* help);

// A workload that declares this takes any other name too, as text: the names in its formulas.
// Letter case then matters, as `D` and `d` may both be in use.
inline constexpr const char* any_name = "NAME";

// KEY=VALUE, as typed.
struct Setting {
  std::string key;
  std::string value;

  bool operator==(const Setting&) const = default;
};

// What stands in for the parameters that the user left unset.
struct Choices {
  std::vector<Setting> made;  // They replace the defaults.
  bool is_final = false;      // No more are made: the rest keep their declared defaults.

  void add(const std::vector<Setting>& more);
};

// The one that is set. Beside `any_name`, text that ends like `.npy` or `.csv` makes it a file.
// Throws InputError, with a suggestion, if there is none.
Parameter find_parameter(const std::vector<Parameter>& declared, const Setting& setting);

using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;
using Values = std::map<std::string, Value>;

Setting parse_setting(std::string_view text);
Value parse_value(const Parameter& parameter, std::string_view text);
std::string to_string(const Value& value);

// For options that are not a workload's parameters. All throw InputError.
std::string parse_precision(std::string_view text);
std::uint64_t parse_seed(std::string_view text);
double parse_seconds(std::string_view what, std::string_view text);

// The values of one case.
class Parameters {
 public:
  // Throws InputError for a setting that is unknown, repeated or out of range.
  Parameters(const std::vector<Parameter>& declared, const std::vector<Setting>& settings,
             const Choices& choices = {});

  // Whether the user or the suite set it, as opposed to its default.
  bool given(const std::string& name) const { return given_.contains(name); }
  bool has(const std::string& name) const { return values_.at(name).index() != 0; }

  std::int64_t integer(const std::string& name) const { return get<std::int64_t>(name); }
  double real(const std::string& name) const { return get<double>(name); }
  bool boolean(const std::string& name) const { return get<bool>(name); }
  const std::string& text(const std::string& name) const { return get<std::string>(name); }

  // Replaces the declared default with one that suits the case, unless that is decided already.
  void choose(const std::string& name, Value value);
  // For a value that the user gave in another way, such as in a file.
  void count_as_given(const std::string& name) { given_.emplace(name, ""); }

  // Records for the report what a workload worked out itself, such as the size of a file.
  void resolve(const std::string& name, Value value) { values_.at(name) = std::move(value); }

  // Those set by way of `any_name`.
  const std::set<std::string>& free_names() const { return free_; }
  // Gives a free name a value, unless it has one.
  void suggest(const std::string& name, const std::string& text) { values_.emplace(name, text); }
  // Whether it was set to the name of a file.
  bool is_file(const std::string& name) const { return files_.contains(name); }

  // Throws InputError if `name` was given together with one of `others`.
  void require_exclusive(const std::string& name, const std::vector<std::string>& others) const;

  const Values& values() const { return values_; }

 private:
  template <class T>
  const T& get(const std::string& name) const {
    return std::get<T>(values_.at(name));
  }

  Values values_;
  std::map<std::string, std::string> given_;
  Choices choices_;
  std::set<std::string> free_;
  std::set<std::string> files_;
};

}  // namespace reprise::harness
