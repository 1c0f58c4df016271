// What `compare` and `history` need from a result file, whichever program wrote it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/agreement/check.hpp"
#include "harness/core/measure/timing.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

using Facts = std::map<std::string, std::string>;

// Only times of one method are compared. Of those that both sides have, the first is taken.
enum class Method {
  only_one,
  whole_process,  // A user's program, with its start-up.
  cold,           // nvbench's three.
  cpu_only,
  batch,
  over_threads,  // Google Benchmark's, of several threads: divided by their number or not.
  of_each_thread,
  of_unknown_version,
};

struct Time {
  double seconds = 0;
  std::optional<double> relative_error;  // Its standard error, from this process alone.
};

// One benchmark in one process.
struct Observation {
  enum class State { passed, failed, skipped };

  std::string benchmark;
  State state = State::passed;
  std::string reason;    // Why it failed, was skipped or is unsure.
  bool unsure = false;   // It passed, but its checks were too weak to tell.
  bool is_peer = false;  // Someone else's code, which need not pass unless it did before.
  std::map<Method, Time> times;
  std::optional<Time> cpu_time;        // Where the file has it, whichever Clock is asked for.
  std::optional<double> instructions;  // Of one call, where the processor counted them.
  bool wants_real_time = false;        // Its author said so, or the work is done on a GPU.
  std::size_t turn = 0;  // Of the gate: turns 0 and 1 are its first pair of runs, and so on.
  std::map<std::string, double>
      counters;                       // The benchmark's own figures. NaN if it wrote no number.
  std::vector<KernelTime> kernels;    // Of one call, if it was traced.
  std::optional<std::string> spoilt;  // Why a figure that was asked for is missing.
  std::optional<double> joules;
  std::optional<double> bytes;
  double bytes_step = 0;                // Memory is handed out in pieces this large.
  std::map<std::string, Check> checks;  // By name.
  std::string part_checked;             // What the reference recomputed, unless that was all.
  std::string hardware;
  std::optional<int> device;  // The number that its name has for its GPU.
  std::string problem;        // Shared by the implementations of one case.
  Facts parameters;
  Facts input;  // Its seed and hash.
};

struct ResultFile {
  Path path;
  std::string tool;  // That wrote it. Empty for reprise.
  std::string date;
  std::string commit;
  Path program;  // As it was started. Empty if the benchmarks' names do not depend on it.
  Facts setup;   // The machine and the build.
  Facts specs;   // The hash of each spec's or study's file, by its name.
  std::optional<std::string> interrupted;
  std::vector<Observation> measurements;
  std::vector<std::string> warnings;
};

// Only the files of Google Benchmark and hyperfine have both.
enum class Clock { real, cpu };

struct ResultFiles {
  std::vector<ResultFile> files;
  std::vector<std::string> warnings;
};

// Each place is a file, or a folder of results. A copy of an earlier file is left out, as it
// would pass for another run. Throws InputError for a file that is damaged or foreign.
ResultFiles read_results(const std::vector<std::string>& places, Clock clock);

}  // namespace reprise::harness
