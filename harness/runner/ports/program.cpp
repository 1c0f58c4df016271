#include "harness/runner/ports/program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <future>
#include <memory>
#include <ranges>
#include <set>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/process.hpp"
#include "harness/core/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

constexpr off_t kept_bytes = 1500;
constexpr off_t most_searched_bytes = 64 << 20;
constexpr auto watch_interval = std::chrono::milliseconds(20);

// Of several of one name, the last counts.
std::vector<char*> environment_with(const Environment& added) {
  std::vector<char*> all;
  std::set<std::string_view> names;
  const auto add = [&](const char* entry) {
    if (names.emplace(entry, std::strcspn(entry, "=")).second)
      all.push_back(const_cast<char*>(entry));
  };
  for (const std::string& entry : added | std::views::reverse) add(entry.c_str());
  for (char** entry = environ; *entry != nullptr; ++entry) add(*entry);
  all.push_back(nullptr);
  return all;
}

// It stays in a worker's process group, so whatever it leaves running ends with the case.
pid_t start(Command command, const Path& directory, const ProgramStart& how, int output,
            int errors) {
  std::vector<std::string>& words = command.words;
  std::ranges::copy(how.environment, std::back_inserter(command.variables));
  // posix_spawnp() would search our PATH.
  if (const Path found = command.own_search_path() ? command.file(directory) : ""; !found.empty())
    words[0] = std::filesystem::absolute(found);
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, how.standard_input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const std::unique_ptr<posix_spawnattr_t, int (*)(posix_spawnattr_t*)> attributes_owner(
      &attributes, posix_spawnattr_destroy);
  sigset_t we_ignore;
  sigemptyset(&we_ignore);
  sigaddset(&we_ignore, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &we_ignore);
  posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETSIGDEF | (how.is_interrupted ? POSIX_SPAWN_SETPGROUP : 0));
  pid_t id = 0;
  if (const int error = posix_spawnp(&id, argv[0], &actions, &attributes, argv.data(),
                                     environment_with(command.variables).data());
      error != 0) {
    throw InputError(
        fmt::format("cannot start '{}': {}{}", words[0], std::strerror(error),
                    error == ENOENT ? "" : "; name its interpreter, or make it executable") +
        (words[0].ends_with(".py") ? fmt::format("; for a function, write {}:FUNCTION", words[0])
                                   : ""));
  }
  return id;
}

std::string last_bytes_of(int descriptor, off_t most) {
  const off_t size = check_errno(lseek(descriptor, 0, SEEK_END));
  std::string text(std::min(size, most), '\0');
  check_errno(pread(descriptor, text.data(), text.size(), size - std::ssize(text)));
  return text;
}

std::string all_of_stream(int descriptor) {
  if (check_errno(lseek(descriptor, 0, SEEK_END)) > most_searched_bytes)
    throw InputError("it printed over 64 MiB, which is too much to search for its time");
  return last_bytes_of(descriptor, most_searched_bytes);
}

int open_standard_output(const Port& port, const ProgramStart& how) {
  if (!how.standard_output.empty())
    return open(how.standard_output.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  return port.time_pattern.empty() ? open("/dev/null", O_RDWR | O_CLOEXEC)
                                   : memfd_create("output", MFD_CLOEXEC);
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

// This thread sleeps until the exit, so the clock stops at once. Another keeps the time limit.
ProgramEnd start_and_wait(const std::function<pid_t()>& start, double time_limit,
                          const ProgramStart& how) {
  std::atomic<pid_t> victim = 0;
  std::future<std::string> watcher;
  std::promise<void> ended;  // Destroyed first, which releases the watcher.
  watcher = std::async(std::launch::async, [&, end = ended.get_future()]() -> std::string {
    for (const Stopwatch clock; end.wait_for(watch_interval) != std::future_status::ready;) {
      const bool is_late = clock.seconds() > time_limit;
      if (victim == 0 || !(is_late || (how.is_interrupted && how.is_interrupted()))) continue;
      kill(victim, SIGKILL);
      return is_late ? fmt::format("it timed out after {:g} s (--time-limit)", time_limit)
                     : "it was interrupted";
    }
    return "";
  });
  const Stopwatch clock;
  const pid_t id = start();
  victim = id;
  // It is left unreaped, so that its number cannot be reused before a kill.
  siginfo_t info{};
  while (waitid(P_PID, id, &info, WEXITED | WNOWAIT) < 0) {
    if (errno != EINTR) check_errno(-1);
  }
  ProgramEnd end{.times = {clock.seconds()}};
  ended.set_value();
  end.mishap = watcher.get();
  if (how.is_interrupted) kill(-id, SIGKILL);
  rusage usage{};
  check_errno(wait4(id, nullptr, 0, &usage));
  end.times.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  if (!end.mishap.empty()) return end;
  if (info.si_code != CLD_EXITED) {
    end.mishap = fmt::format("it crashed with {} ({})", signal_name(info.si_status),
                             strsignal(info.si_status));
  } else if (info.si_status != 0) {
    end.status = info.si_status;
    end.mishap = fmt::format("it exited with status {}", end.status);
  }
  return end;
}

std::string end_of(int descriptor) {
  std::string text = last_bytes_of(descriptor, kept_bytes + 1);
  if (std::ssize(text) > kept_bytes) text.erase(0, text.find('\n') + 1);
  // The user's terminal must not take it for commands.
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, ' ');
  return text.substr(0, text.find_last_not_of(" \n") + 1);
}

}  // namespace

ProgramEnd run_program(const Port& port, const ProgramStart& how) {
  Command command = command_of(port, how.placeholders);
  ProgramStart start = how;
  if (!command.output.empty()) {
    start.standard_output =
        (how.working_directory.empty() ? Path(port.directory) : how.working_directory) /
        command.output;
    require_writable(start.standard_output);
  }
  if (!command.input.empty()) {
    start.standard_input = port.directory / command.input;
    if (access(start.standard_input.c_str(), R_OK) != 0)
      throw InputError(
          fmt::format("cannot read '{}': {}", command.input.string(), std::strerror(errno)));
  }
  if (!command.has_placeholders && !how.last_argument.empty())
    command.words.push_back(how.last_argument);
  for (std::size_t i = 0; i < command.words.size() && !how.working_directory.empty(); ++i) {
    std::string& word = command.words[i];
    const Path named = Path(port.directory) / word;
    if (std::error_code absent; std::filesystem::is_regular_file(named, absent) &&
                                (i > 0 || word.find('/') != std::string::npos))
      word = std::filesystem::absolute(named);
  }
  return run_command(command, port, start);
}

ProgramEnd run_command(const Command& command, const Port& port, const ProgramStart& how) {
  std::optional<TimePattern> pattern;
  if (!port.time_pattern.empty()) pattern.emplace(port.time_pattern);
  const Descriptor output(open_standard_output(port, how));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  const Path directory =
      how.working_directory.empty() ? Path(port.directory) : how.working_directory;
  ProgramEnd end =
      start_and_wait([&] { return start(command, directory, how, output.get(), errors.get()); },
                     port.time_limit, how);
  end.last_words = end_of(errors.get());
  // Many a program prints its complaint to standard output.
  if (end.last_words.empty() && !end.mishap.empty()) {
    if (const std::string printed = end_of(output.get()); !printed.empty())
      end.mishap += "\nThe end of its standard output:\n" + printed;
  }
  if (!pattern || !end.mishap.empty()) return end;
  try {
    end.times.printed = pattern->find_in({all_of_stream(errors.get()), all_of_stream(output.get())},
                                         end.times.seconds);
    require_possible_time(end.times.printed->seconds, end.times.seconds);
  } catch (const InputError& error) {
    end.mishap = error.what();
  }
  return end;
}

std::map<std::string, double> observables_of(const ProgramTimes& times) {
  std::map<std::string, double> found{{"wall_seconds", times.seconds}};
  if (times.printed) found["self_reported_seconds"] = times.printed->seconds;
  return found;
}

std::string with_last_words(const std::string& cause, const ProgramEnd& end) {
  return cause +
         (end.last_words.empty() ? "" : "\nThe end of its standard error:\n" + end.last_words);
}

}  // namespace reprise::harness
