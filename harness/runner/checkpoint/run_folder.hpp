// The folder of a run with checkpoints: what was asked, the cases that are done, and the states.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/files.hpp"
#include "harness/runner/cases/job.hpp"
#include "harness/runner/checkpoint/file_digests.hpp"

namespace reprise::harness {

inline constexpr int max_repetitions = 1000;

struct StoredRun {
  std::vector<Case> cases;
  RunOptions options;
  int repetitions = 1;
  std::optional<Shard> shard;
  bool require_gpu = false;
  double checkpoint_seconds = 0;
  std::string output;
  std::string directory;  // That relative paths start from.
  // For each case, the values of the parameters that it left unset.
  std::vector<std::vector<Setting>> defaults;
};

std::vector<Setting> defaults_of(const PreparedCase& prepared);

// If the folder holds a run of these cases, they are given the defaults that it began with.
void restore_defaults(const Path& run_folder, std::vector<Case>& tasks, const Workloads& workloads);

// A turn is one repetition of one case. All cases have their first before any has its second.
Path turn_folder(const Path& run_folder, std::size_t turn);

// All throw InputError.
class RunFolder {
 public:
  // Only one process can have it open.
  explicit RunFolder(const Path& path);

  static StoredRun read_run(const Path& path);
  // Refuses a folder that holds a run of other cases, unless `replaces`. Returns whether it held
  // one.
  bool begin(const StoredRun& run, bool replaces) const;

  // Makes the turn's folder, and clears it of half-written files.
  Path states_of(std::size_t turn) const;
  // Nothing if other code ran it, or a file that it read has changed. Throws EnvironmentError if it
  // was timed on other hardware.
  std::optional<CaseRecord> finished(std::size_t turn, const PreparedCase& prepared,
                                     const Machine& machine) const;
  // The record takes the place of the states.
  void finish(std::size_t turn, const CaseRecord& record, const Machine& machine,
              const FileDigests& files) const;

 private:
  Path path_;
  Descriptor lock_;
};

}  // namespace reprise::harness
