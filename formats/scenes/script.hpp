// A scene in Lua, which can reach no file or process. Every failure is an InputError that gives the
// file and the line.
#pragma once

#include <memory>
#include <optional>

#include "harness/core/support/files.hpp"
#include "harness/core/workload/parameters.hpp"

namespace reprise::harness::scenes {

// The calls that a scene may make.
struct Vocabulary {
  std::map<std::string, std::string> sections;  // By the call's name, so one may have several.
  std::string animated;                         // The one that may be given a function of time.
  std::string example;                          // Of a call, for a message.
};

// One call, such as `image { width = 640 }`.
struct Declaration {
  std::string section;
  std::string origin;  // FILE:LINE.
  std::vector<Setting> settings;
};

// A number that a scene leaves to its user.
struct Variable {
  std::string name;
  double value = 0;
  double min = 0;
  double max = 0;
};

class Script {
 public:
  virtual ~Script() = default;

  // Empty unless the animated section was given a function of time.
  virtual std::optional<Declaration> animated_at(double time) = 0;

  std::vector<Declaration> declarations;
  std::vector<Variable> variables;
};

// `values` replace the defaults of variables, and `seed` is that of math.random.
std::unique_ptr<Script> run_script(const Path& path, const Vocabulary& vocabulary,
                                   const std::map<std::string, double>& values, std::uint64_t seed);

}  // namespace reprise::harness::scenes
