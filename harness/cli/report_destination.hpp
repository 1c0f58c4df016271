// The file that -o names, and what becomes of a report that is there already.
#pragma once

#include <optional>
#include <string>

#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/files.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/runner/cases/prepared_case.hpp"

namespace reprise::harness {

class ReportDestination {
 public:
  // "-" is standard output. Throws InputError as claim_json_output() does.
  explicit ReportDestination(std::string output);

  bool is_standard_output() const { return output_ == "-"; }

  // The run goes on from its checkpoints, which hold all that its partial report did.
  void resume(const std::vector<PreparedCase>& cases);

  // Writes what is finished so far, so that a kill does not lose it. A failure is left to store().
  void keep_progress(const Report& so_far);

  // A whole report replaces the earlier file, a partial one keeps that beside it, and one with no
  // case leaves it. Returns lines that say where things are.
  std::string store(const Report& report, bool is_whole);
  std::string store(const std::string& text, bool is_whole, bool has_cases);

 private:
  void set_earlier_aside();
  void require_unread() const;

  std::string output_;
  std::optional<Descriptor> readers_;  // Tells who opens a file that is there, and is no report.
  bool holds_ours_ = false;
  std::optional<Path> earlier_;
  Stopwatch since_progress_;
  double seconds_to_write_ = 0;
};

}  // namespace reprise::harness
