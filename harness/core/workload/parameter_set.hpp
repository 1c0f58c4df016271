// A workload's parameters, as the members of a struct. Each member's initialiser declares it:
//
//   struct Params : ParameterSet {
//     using ParameterSet::ParameterSet;
//     int runs = number(&runs, "runs", "1", {1, 1e5}, "Independent chains");
//   };
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "harness/core/workload/parameters.hpp"

namespace reprise::harness {

// What a case is made from. Copies share the parameters, which the case may complete.
struct Request {
  explicit Request(Parameters values, std::uint64_t case_seed = 0)
      : parameters(std::make_shared<Parameters>(std::move(values))), seed(case_seed) {}

  std::shared_ptr<Parameters> parameters;
  std::uint64_t seed;
  // If not, a library that tunes itself by timing should not do so: its choice, and so its last
  // bits, would differ between a run and its resumption.
  bool is_timed = true;
  std::vector<Parameter>* declared = nullptr;  // If set, a ParameterSet only lists itself there.
};

// The default of a parameter that has none. Its member is then empty, or zero.
inline constexpr const char* unset = "";

struct ParameterRange {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
};

struct ParameterNotes {
  const char* unit = "";
  const char* also = "";        // What other workloads call the same idea.
  bool may_be_file = false;     // Of text.
  const char* usual = nullptr;  // A choice's default, or `unset`. Otherwise it is the first word.
  bool is_list = false;         // Of text.
};

// Every `member` below is a member of this very object, not a copy of its value.
class ParameterSet {
 public:
  explicit ParameterSet(Request request) : request_(std::move(request)) {}

  const std::string& key_of(const auto& member) const { return slot_of(&member).name; }
  // Whether the user or the suite set it, as opposed to its default.
  bool given(const auto& member) const { return by_name().given(key_of(member)); }
  bool has(const auto& member) const { return by_name().has(key_of(member)); }
  bool is_file(const auto& member) const { return by_name().is_file(key_of(member)); }
  // Throws InputError if `member` was given together with one of the others.
  void require_exclusive(const auto& member, const auto&... others) const {
    by_name().require_exclusive(key_of(member), {key_of(others)...});
  }

  // Sets it, here and in the report, to what the workload worked out, such as the size of a file.
  template <class T>
  void resolve(T& member, const std::type_identity_t<T>& value) {
    by_name().resolve(key_of(member), slot_of(&member).to_value(&value));
    member = value;
  }
  // The same, if it has no value yet.
  template <class T>
  void fall_back(T& member, const std::type_identity_t<T>& value) {
    if (!has(member)) resolve(member, value);
  }
  // Replaces the declared default with one that suits the case, unless that is decided already.
  template <class T>
  void choose(T& member, const std::type_identity_t<T>& value) {
    by_name().choose(key_of(member), slot_of(&member).to_value(&value));
    slot_of(&member).from_value(&member, by_name().values().at(key_of(member)));
  }
  // The report shows them as null: they have no meaning in this case.
  void omit(const auto&... members) { (by_name().resolve(key_of(members), {}), ...); }

  // For names that come from the user, as in a formula or a file of keys. A change made there
  // reaches the members with reread().
  Parameters& by_name() const { return *request_.parameters; }
  void reread();

 protected:
  // For a member that is a ParameterSet itself.
  const Request& request() const { return request_; }

  // An integer or a real, as the member is. The default is as a user would type it.
  template <class T>
  T number(T* member, const char* name, const std::string& default_value, ParameterRange range,
           std::string help, ParameterNotes notes = {}) {
    using Limits = std::numeric_limits<typename Held<T>::type>;
    if constexpr (Limits::is_integer && Limits::digits < 63) {
      range = {std::max<double>(range.min, Limits::min()),
               std::min<double>(range.max, Limits::max())};
    }
    const auto type = Limits::is_integer ? ParameterType::integer : ParameterType::real;
    return plain(member, {name, type, default_value, range.min, range.max}, std::move(help), notes);
  }
  bool flag(bool* member, const char* name, const char* default_value, std::string help) {
    return plain(member, {name, ParameterType::boolean, default_value}, std::move(help), {});
  }
  template <class T>
  T text(T* member, const char* name, const std::string& default_value, std::string help,
         ParameterNotes notes = {}) {
    return plain(member, {name, ParameterType::text, default_value}, std::move(help), notes);
  }
  template <class T>
  T file(T* member, const char* name, std::string help, ParameterNotes notes = {}) {
    return plain(member, {name, ParameterType::file}, std::move(help), notes);
  }
  // The member holds the word itself.
  std::string choice(std::string* member, const char* name, std::vector<std::string> words,
                     std::string help, ParameterNotes notes = {}) {
    return plain(member, choice_of(name, std::move(words), notes), std::move(help), notes);
  }
  // The member holds what the word stands for.
  template <class T>
    requires(!std::is_same_v<T, std::string>)
  T choice(T* member, const char* name,
           const std::vector<std::pair<const char*, std::type_identity_t<T>>>& meanings,
           std::string help, ParameterNotes notes = {}) {
    std::vector<std::string> words;
    words.reserve(meanings.size());
    for (const auto& meaning : meanings) words.emplace_back(meaning.first);
    const auto from_value = [meanings](void* into, const Value& value) {
      *static_cast<T*>(into) = {};
      for (const auto& [word, meaning] : meanings) {
        if (value == Value(std::string(word))) *static_cast<T*>(into) = meaning;
      }
    };
    const auto to_value = [meanings](const void* from) {
      for (const auto& [word, meaning] : meanings) {
        if (meaning == *static_cast<const T*>(from)) return Value(std::string(word));
      }
      return Value();
    };
    T value{};
    add(member, choice_of(name, std::move(words), notes), std::move(help), notes,
        {name, from_value, to_value}, &value);
    return value;
  }

 private:
  template <class T>
  struct Held {
    using type = T;
  };
  template <class T>
  struct Held<std::optional<T>> {
    using type = T;
  };

  struct Slot {
    std::string name;
    std::function<void(void* into, const Value&)> from_value;
    std::function<Value(const void* from)> to_value;
  };

  template <class T>
  T plain(T* member, Parameter parameter, std::string help, const ParameterNotes& notes) {
    using Own = typename Held<T>::type;
    using Stored = std::conditional_t<
        std::is_same_v<Own, bool>, bool,
        std::conditional_t<std::is_integral_v<Own>, std::int64_t,
                           std::conditional_t<std::is_floating_point_v<Own>, double, std::string>>>;
    Slot slot{parameter.name,
              +[](void* into, const Value& value) {
                *static_cast<T*>(into) =
                    value.index() == 0 ? T() : T(static_cast<Own>(std::get<Stored>(value)));
              },
              +[](const void* from) {
                const std::optional<Own> own = *static_cast<const T*>(from);
                return own ? Value(static_cast<Stored>(*own)) : Value();
              }};
    T value{};
    add(member, std::move(parameter), std::move(help), notes, std::move(slot), &value);
    return value;
  }

  static Parameter choice_of(const char* name, std::vector<std::string> words,
                             const ParameterNotes& notes);
  void add(void* member, Parameter parameter, std::string help, const ParameterNotes& notes,
           Slot slot, void* value);
  const Slot& slot_of(const void* member) const;

  Request request_;
  std::map<std::ptrdiff_t, Slot> slots_;  // By the member's distance from this, as in any copy.
};

// In the order of the members.
template <class Params>
std::vector<Parameter> parameters_of() {
  std::vector<Parameter> declared;
  Request request(Parameters({}, {}));
  request.declared = &declared;
  const Params listed(request);
  return declared;
}

// For a program that makes a case itself. Throws InputError.
template <class Params>
Request request_for(const std::vector<Setting>& settings = {}, std::uint64_t seed = 0) {
  return Request(Parameters(parameters_of<Params>(), settings), seed);
}

}  // namespace reprise::harness
