#include "harness/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <cstring>

#include "harness/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

constexpr int poll_milliseconds = 10;

int block_and_watch_signals(sigset_t& mask_before) {
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGINT);
  sigaddset(&watched, SIGTERM);
  // Under nohup, a hang-up stays ignored.
  struct sigaction hang_up{};
  check_errno(sigaction(SIGHUP, nullptr, &hang_up));
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&watched, SIGHUP);
  check_errno(sigprocmask(SIG_BLOCK, &watched, &mask_before));
  return signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

class Child {
 public:
  Child(const ChildJob& job, int input, int lines) {
    std::vector<char*> argv;
    argv.reserve(job.arguments.size() + 1);
    for (const std::string& word : job.arguments) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);
    id_ = check_errno(fork());
    if (id_ != 0) {
      setpgid(id_, id_);  // Both sides do it, as either may run first.
      return;
    }
    sigset_t none;
    sigemptyset(&none);
    const bool ready = setpgid(0, 0) == 0 && sigprocmask(SIG_SETMASK, &none, nullptr) == 0 &&
                       dup2(input, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 &&
                       dup2(lines, job.line_descriptor) >= 0;
    if (ready) execv(job.program.c_str(), argv.data());
    _exit(127);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  // Leaves it unreaped, so that its group's number cannot be reused before the kill.
  std::optional<ChildEnd> end() const {
    siginfo_t info{};
    check_errno(waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT));
    if (info.si_pid == 0) return std::nullopt;
    const bool exited = info.si_code == CLD_EXITED;
    return ChildEnd{exited ? ChildEnd::Kind::exited : ChildEnd::Kind::signalled, info.si_status};
  }

 private:
  pid_t id_ = 0;
};

// Passes on every whole line that can be read without waiting.
void drain(int descriptor, std::string& pending, const ChildJob& job) {
  std::array<char, 65536> buffer{};
  for (ssize_t count = 0; (count = read(descriptor, buffer.data(), buffer.size())) > 0;) {
    pending.append(buffer.data(), count);
  }
  for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos;) {
    job.on_line(std::string_view(pending).substr(0, end));
    pending.erase(0, end + 1);
  }
}

}  // namespace

Interrupts::Interrupts() : signals_(block_and_watch_signals(mask_before_)) {}

Interrupts::~Interrupts() {
  received();
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

std::optional<int> Interrupts::received() {
  for (signalfd_siginfo info{}; read(signals_.get(), &info, sizeof info) > 0;) {
    if (!received_) received_ = static_cast<int>(info.ssi_signo);
  }
  return received_;
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? std::string("SIG") + name : "signal " + std::to_string(signal);
}

ChildEnd run_child(const ChildJob& job, Interrupts& interrupts) {
  const Descriptor input(memfd_create("input", MFD_CLOEXEC));
  write_all(input.get(), job.input);
  check_errno(lseek(input.get(), 0, SEEK_SET));
  std::array<int, 2> ends{};
  check_errno(pipe2(ends.data(), O_CLOEXEC));
  const Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  check_errno(fcntl(reading.get(), F_SETFL, O_NONBLOCK));

  const Child child(job, input.get(), writing.get());
  std::string pending;
  for (const Stopwatch clock; clock.seconds() < job.time_limit;) {
    std::array<pollfd, 2> watched{{{reading.get(), POLLIN}, {interrupts.descriptor(), POLLIN}}};
    poll(watched.data(), watched.size(), poll_milliseconds);
    const std::optional<ChildEnd> end = child.end();
    drain(reading.get(), pending, job);
    if (const auto signal = interrupts.received()) return {ChildEnd::Kind::interrupted, *signal};
    if (end) return *end;
  }
  return {ChildEnd::Kind::timed_out};
}

}  // namespace reprise::harness
