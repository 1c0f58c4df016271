// A scene in Lua, which can reach no file or process. Every failure is an InputError that gives the
// file and the line.
#pragma once

#include <memory>
#include <optional>

#include "harness/core/support/files.hpp"
#include "harness/core/workload/parameters.hpp"

namespace reprise::harness::geodesic_adapter {

// One call, such as `disc { outer = 20 }`.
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

  // Empty unless the scene's camera is a function of time.
  virtual std::optional<Declaration> camera_at(double time) = 0;

  std::vector<Declaration> declarations;
  std::vector<Variable> variables;
};

// `values` replace the defaults of variables, and `seed` is that of math.random.
std::unique_ptr<Script> run_script(const Path& path, const std::map<std::string, double>& values,
                                   std::uint64_t seed);

}  // namespace reprise::harness::geodesic_adapter
