// What a report holds. Members are named as in the JSON; docs/report.md describes each.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/agreement/check.hpp"
#include "harness/core/measure/machine.hpp"
#include "harness/core/measure/timing.hpp"
#include "harness/core/workload/parameters.hpp"
#include "harness/core/workload/roles.hpp"

namespace reprise::harness {

inline constexpr const char* report_schema = "reprise.report/1";

inline constexpr const char* whole_case = "the whole case";

// Only a run, never a case, can be `known_limit`.
enum class Status { skipped, pass, fail, inconclusive, error, known_limit };

constexpr bool is_failure(Status status) {
  return status == Status::fail || status == Status::error;
}

// Written as a string past 2^53, where readers that parse numbers as doubles would round it.
struct Seed {
  std::uint64_t value = 0;
};

struct Throughput {
  double value = 0;
  std::string unit;
};

struct Ratio {
  double value = 0;
  double low = 0;  // Both ends are the value itself where a time has no interval.
  double high = 0;
  bool extrapolated = false;
  std::string baseline;
  // How the baseline was: "on 16 threads", "as 16 copies", "on one core" or "apart".
  std::optional<std::string> timed;
};

struct Speedup {
  std::optional<Ratio> over_reference;
  std::optional<Ratio> over_all_cores;
  std::optional<Ratio> over_peer;
  std::optional<Ratio> over_timed_apart;  // The fastest such program, be it the best peer or not.
  std::optional<Ratio> end_to_end_over_all_cores;
  std::optional<Ratio> end_to_end_over_peer;
};

// Someone else's program that cannot run in the harness, and its time for one case.
struct TimedApart {
  std::string name;
  double seconds = 0;
  std::string card;
  std::string date;
  std::string source;
  std::string scope;  // What the time covers, and how that differs from ours.
};

struct CostModel {
  std::string model;
  std::string baseline;
  double predicted_speedup = 0;
  std::optional<Ratio> measured_speedup;
};

// How much of a run's output was compared, and with what.
struct Compared {
  std::string noun;  // Of the units or steps. Empty if the case does not divide.
  std::int64_t count = 1;
  std::int64_t with_reference = 1;
  std::optional<std::string> witness;  // The other implementation that all of it was held against.
  double catches = 1;                  // The least share of wrong units that fails 19 times in 20.
};

// What a user's implementation is.
struct Code {
  std::string command;                       // Or its library, or its function.
  std::map<std::string, std::string> files;  // Their digests, by path.
  std::optional<std::string> precision;      // That it declares.
};

// The keys of RunRecord::scopes.
namespace scope {
inline constexpr const char* span = "span";  // From the first GPU work to the last.
inline constexpr const char* kernel = "kernel";
inline constexpr const char* copy = "copy";
inline constexpr const char* printed = "printed";  // By the program itself.
}  // namespace scope

struct RunRecord {
  std::string impl;
  Role role = Role::gpu;
  Processor processor = Processor::gpu;
  bool from_paper = false;
  Status status = Status::skipped;
  std::optional<std::string> reason;
  // Why a run that was asked for, or some of its figures, could not be had. Its case is no pass.
  std::optional<std::string> missing;
  std::optional<Timing> seconds;
  std::optional<double> setup_seconds;
  std::optional<double> end_to_end_seconds;
  std::optional<AllCores> all_cores;
  std::optional<Trace> trace;
  std::map<std::string, Timing> scopes;  // Of a program, whose `seconds` is its wall time.
  std::optional<Code> code;
  std::optional<Throughput> throughput;
  std::optional<double> ceiling_share;
  std::optional<Ratio> ceiling;  // The share with its interval; its baseline is the resource.
  std::optional<std::int64_t> peak_memory_bytes;
  Energy energy;
  Speedup speedup;
  std::optional<CostModel> cost_model;
  std::vector<std::string> clock_events;
  std::map<std::string, Observable> observables;
  std::vector<Check> checks;
  std::optional<Compared> compared;
  std::map<std::string, bool> corruptions;  // With --corrupt: whether the checks caught each.
  std::vector<Safeguard> safeguards;
  std::vector<std::string> diagnosis;
  std::map<std::string, std::string> unmeasured;  // Why each null field is null.
  std::map<std::string, std::string> pictures;    // PNG files in base 64, by name.
};

struct CaseRecord {
  std::string workload;
  std::string name;  // "case" in the JSON.
  Values params;
  Seed seed;
  std::optional<std::string> random_stream;
  std::optional<std::string> input_hash;
  std::optional<std::string> source_hash;
  std::optional<std::string> program_hash;  // Of the user's code, if the case has any.
  std::optional<std::string> spec_hash;     // Of the file of its spec or study, if it has one.
  Status status = Status::skipped;
  std::optional<std::string> reason;
  std::optional<std::string> checked;  // How much of the case the reference recomputed.
  std::string repeat;                  // A command that runs this case again.
  std::vector<RunRecord> runs;
  std::vector<TimedApart> timed_apart;
  int repetition = 0;  // Which of the case's process runs this is.

  std::string label() const { return workload + "/" + name; }
};

// When, where and by what a stored report was written.
struct Origin {
  std::string date;
  std::string host_name;
  std::optional<std::string> commit;  // Of the code that was measured, which may be the user's.
  std::optional<std::string> reprise_commit;
  std::string build_type;
  std::string compiler;
  std::optional<std::string> toolkit;
};

// Which part of a selection of cases a report holds.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;
  std::string selection;                     // A digest of all shards' cases.
  std::map<std::string, std::string> files;  // The digests of those that its cases name, by path.
};

struct Report {
  Machine machine;
  std::string executable;
  std::string command;
  std::optional<std::string> interrupted;  // The signal that cut the run short.
  std::vector<CaseRecord> cases;
  Origin origin;  // Set by reading. Writing states this build and this moment.
  std::optional<Shard> shard;
  // Set if the user's code was measured. An empty one is unknown.
  std::optional<std::string> users_commit;
  bool is_optimised = true;  // The program that was measured, if that is the user's own.
};

}  // namespace reprise::harness
