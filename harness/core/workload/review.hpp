// Whether a result is right for the problem, beyond being what the algorithm gives: that it has
// converged, is in equilibrium, or is not cut short by a grid. docs/defaults.md has the rules.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/agreement/check.hpp"
#include "harness/core/workload/implementation.hpp"
#include "harness/core/workload/parameters.hpp"

namespace reprise::harness {

class Problem;

// An error that a run can see in its own result.
struct Doubt {
  std::string cause;  // With what to do: "mu is still falling; raise npas".
  // If the user set this parameter, the doubt is a warning. Otherwise the run is no pass.
  std::string blamed;
  std::vector<Setting> remedy;  // What to try next. It is tried only if the user set none of it.
  double cost = 1;              // The time of that run, over this one's.
};

struct Review {
  std::vector<Doubt> doubts;  // The first that is no warning is dealt with first.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  // What the errors below are due to.
  // These are added to every implementation's run.
  std::vector<Check> checks;
  std::map<std::string, Observable> observables;
  std::map<std::string, double> errors;  // Of the observables that the judge gives.
};

// A run to be reviewed, and the means to make others like it.
struct Specimen {
  const Implementation& implementation;
  const Arrays& inputs;
  const Arrays& outputs;
  const Units& units;  // That it computed.
  // Whether there is time for a run of this many times its length.
  std::function<bool(double cost)> affords;
  std::function<std::optional<Arrays>(const Problem& variant, double cost)> run;

  // The same implementation's outputs for a changed copy of the case. Empty if that cannot be run.
  template <class Setup>
  std::optional<Arrays> rerun(Setup variant, double cost) const;
};

}  // namespace reprise::harness
