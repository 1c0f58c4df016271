// What `compare` and `history` need from a result file, whichever program wrote it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/support/files.hpp"

namespace reprise::harness {

using Facts = std::map<std::string, std::string>;

struct BoundedError {
  double error = 0;
  double limit = 0;
};

// One benchmark in one process.
struct Measurement {
  enum class State { passed, failed, skipped };

  std::string benchmark;
  State state = State::passed;
  std::string reason;    // Why it failed, was skipped or is unsure.
  bool unsure = false;   // It passed, but its checks were too weak to tell.
  bool is_peer = false;  // Someone else's code, which need not pass unless it did before.
  std::optional<double> seconds;
  std::optional<double> relative_error;  // The time's standard error, from this process alone.
  std::optional<double> joules;
  std::optional<double> bytes;
  double bytes_step = 0;                       // Memory is handed out in pieces this large.
  std::map<std::string, BoundedError> errors;  // By check.
  std::set<std::string> checks;
  std::string hardware;
  std::string problem;  // Shared by the implementations of one case.
  Facts parameters;
};

struct ResultFile {
  Path path;
  std::string date;
  std::string commit;
  Facts setup;  // The machine and the build.
  std::optional<std::string> interrupted;
  std::vector<Measurement> measurements;
};

// Only Google Benchmark files have both.
enum class Clock { real, cpu };

struct ResultFiles {
  std::vector<ResultFile> files;
  std::vector<std::string> warnings;
};

// Each place is a file, or a folder of .json files. A copy of an earlier file is left out, as it
// would pass for another run. Throws InputError for a file that is damaged or foreign.
ResultFiles read_results(const std::vector<std::string>& places, Clock clock);

}  // namespace reprise::harness
