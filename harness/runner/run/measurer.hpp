// Times, rates and energy of the implementations of one case.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "harness/core/measure/other_work.hpp"
#include "harness/runner/checkpoint/journal.hpp"
#include "harness/runner/run/coverage.hpp"

namespace reprise::harness {

// One implementation on its way through the stages of a case.
struct Trial {
  const Implementation& implementation;
  Plan plan;
  Arrays inputs;
  Units units = Units();
  bool partial = false;
  std::unique_ptr<Rig> rig;
  RunRecord run;
  std::optional<Journal> journal;
};

// A figure that other work on the GPU spoils stays null, and the run's `missing` says so.
class Measurer {
 public:
  using Announce = std::function<void(const std::string& doing)>;

  Measurer(const Machine& machine, Announce announce);

  void time(Trial& trial, double first_seconds, const Coverage& coverage);
  // Of a trial that was timed and checked.
  void measure_the_rest(Trial& trial, const Coverage& coverage, bool on_all_cores);

 private:
  bool alone(RunRecord& run, const std::function<void(RunRecord&)>& measure);
  void time_all_cores(Trial& trial, const Coverage& coverage) const;
  void measure_energy(Trial& trial);

  const Machine& machine_;
  Announce announce_;
  OtherWork other_work_;
};

}  // namespace reprise::harness
