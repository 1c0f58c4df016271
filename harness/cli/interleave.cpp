// `interleave`: two commands take turns on one machine, so that its drift falls on both alike.
#include <fmt/format.h>

#include <array>
#include <iostream>

#include "harness/cli/commands.hpp"
#include "harness/cli/shell.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

constexpr std::array side_names{"old", "new"};

}  // namespace

int interleave_command(const InterleaveRequest& request) {
  for (const int side : {0, 1})
    require_result_placeholder(side_names[side], request.commands[side]);
  const std::array folders{Path(request.folder) / side_names[0],
                           Path(request.folder) / side_names[1]};
  for (const Path& folder : folders) make_empty_folder(folder, "-o");

  const Interrupts interrupts;
  ExitStatus outcome = ExitStatus::held;
  for (int turn = 0; turn < 2 * request.repetitions; ++turn) {
    const int side = (turn + 1) / 2 % 2;  // Old, new, new, old: neither always goes first.
    const Path result = folders[side] / fmt::format("{}.json", turn / 2 + 1);
    const Path log =
        Path(request.folder) / fmt::format("{}-{}.log", side_names[side], turn / 2 + 1);
    std::cerr << fmt::format("[{}/{}] {}\n", turn + 1, 2 * request.repetitions, result.string());
    const int status =
        run_shell_command({.text = with_result_file(request.commands[side], result), .log = log},
                          interrupts)
            .value();
    if (status == exit_by_signal + SIGINT || status == exit_by_signal + SIGTERM) return status;
    // A failed check still writes its report, and `compare` will have something to say about it.
    if (status < exit_by_signal && fs::exists(result) && !fs::is_empty(result)) {
      if (status != 0)
        std::cerr << fmt::format("warning: it exited with status {}: see {}\n", status,
                                 log.string());
      // What the old build got wrong is no fault of the new one.
      if (status != 0 && side == 1 && outcome != ExitStatus::failed) {
        const bool is_unsure = status == static_cast<int>(ExitStatus::inconclusive);
        outcome = is_unsure ? ExitStatus::inconclusive : ExitStatus::failed;
      }
      continue;
    }
    const std::string cause = fmt::format(
        "the {} command exited with status {} and wrote no whole result. The end of {}:\n{}",
        side_names[side], status, log.string(), end_of_log(log));
    if (status == static_cast<int>(ExitStatus::environment)) throw EnvironmentError(cause);
    if (side == 0 || status < exit_by_signal) throw InputError(cause);
    std::cerr << "reprise: " << cause << "\n";
    return static_cast<int>(ExitStatus::failed);
  }
  std::cout << "Next: " << shell_command({"reprise", "compare", folders[0], folders[1]}) << "\n";
  return static_cast<int>(outcome);
}

}  // namespace reprise::harness
