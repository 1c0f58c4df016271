// Many result files in order, as one series of times for each benchmark.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/core/compare/comparison.hpp"
#include "harness/core/compare/scope.hpp"
#include "harness/core/compare/trends.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {

// One file.
struct Revision {
  std::string file;
  std::string commit;
  std::string date;

  // The commit's start, or without one the file.
  std::string label() const;
};

// A benchmark has one for each hardware and set of parameters that it ran with.
struct Series {
  std::string benchmark;
  std::string hardware;
  std::vector<std::size_t> revisions;
  std::vector<double> seconds;
  Trends trends;
  bool still_slower = false;  // It is still run, and beyond the margin of its best level.
};

struct History {
  double margin = 0;
  bool by_date = true;
  std::vector<Revision> revisions;
  std::vector<Series> series;
  std::vector<std::string> failures;  // Of benchmarks and their counters, in their last report.
  std::vector<std::string> missing;   // What keeps it from a verdict.
  std::vector<std::string> warnings;

  ExitStatus exit_status() const;
};

// Of the rules it takes the margin, the counters and the error factor.
// Files are ordered by their dates if `by_date` and all have one; otherwise as they are given.
History trace_history(ResultFiles results, const GateRules& rules, bool by_date,
                      const Scope& scope = {});

}  // namespace reprise::harness
