// Starts a user's command and waits for it. This is no sandbox.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/support/files.hpp"
#include "harness/runner/ports/command_words.hpp"
#include "harness/runner/ports/port.hpp"
#include "harness/runner/ports/printed_time.hpp"

namespace reprise::harness {

// What is known of one run's time.
struct ProgramTimes {
  double seconds = 0;      // From its start to its exit.
  double cpu_seconds = 0;  // With that of the processes that it waited for.
  std::optional<PrintedTime> printed;
};

// As a report has them for the last run.
std::map<std::string, double> observables_of(const ProgramTimes& times);

struct ProgramEnd {
  int status = 0;
  std::string mishap;      // Empty if it exited with 0, and printed any time that it should.
  std::string last_words;  // The end of its standard error.
  ProgramTimes times;
};

struct ProgramStart {
  Placeholders placeholders;
  std::string last_argument;  // For a command without placeholders, unless empty.
  Path working_directory;     // If it is not the port's own.
  Path standard_output;       // Empty: it is not kept.
  Path standard_input = "/dev/null";
  Environment environment;
  // For a caller that is no worker: the program gets a process group, which ends with it, or when
  // this is true.
  std::function<bool()> is_interrupted;
};

// Throws InputError if it cannot be started.
ProgramEnd run_program(const Port& port, const ProgramStart& how);
// The same with this command in place of the port's.
ProgramEnd run_command(const Command& command, const Port& port, const ProgramStart& how);

// The cause, and what the program said last.
std::string with_last_words(const std::string& cause, const ProgramEnd& end);

// What a program's Runner has beside run().
class ProgramRunner : public Runner {
 public:
  virtual const ProgramTimes& last_times() const = 0;
  virtual void run_with(const Environment& environment) = 0;
  void run() final { run_with({}); }
};

}  // namespace reprise::harness
