// `validate`: check a port on many cases, then shrink a failure or time a success.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "harness/cli/commands.hpp"
#include "harness/cli/report_destination.hpp"
#include "harness/cli/screen.hpp"
#include "harness/report/conclude.hpp"
#include "harness/report/names.hpp"
#include "harness/report/table.hpp"
#include "harness/run/shrink.hpp"
#include "harness/run/supervisor.hpp"
#include "harness/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

constexpr double shrinking_seconds = 10;

const RunRecord& port_run(const CaseRecord& record) {
  return record.runs.back();
}

bool port_failed(const CaseRecord& record) {
  return port_run(record).status == Status::fail || port_run(record).status == Status::error;
}

std::string cases_text(std::size_t count) {
  return fmt::format("{} case{}", count, count == 1 ? "" : "s");
}

std::string settings_text(const Case& task) {
  std::vector<std::string> words;
  words.reserve(task.settings.size());
  for (const auto& [key, value] : task.settings) words.push_back(fmt::format("{}={}", key, value));
  return fmt::to_string(fmt::join(words, " "));
}

std::string case_line(const Case& task, const RunRecord& run) {
  std::string line = fmt::format("  {:<13}{:<54}", name_of(run.status), settings_text(task));
  const auto add_time = [&](const char* name, const char* label) {
    if (run.observables.contains(name))
      line += fmt::format(" {} {}", format_quantity(*run.observables.at(name).value, "s"), label);
  };
  add_time("wall_seconds", "wall time");
  add_time("self_reported_seconds", "self-reported");
  line = line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  for (const Check& check : run.checks) {
    if (run.status == Status::fail || !check.sensitivity || !check.sensitivity->margin ||
        !check.sensitivity->detectable_bias)
      continue;
    line += fmt::format("{:15}{}: the smallest bias that {} runs could see is {:.2g}%\n", "",
                        check.name, *run.observables.at("runs").value,
                        100 * *check.sensitivity->detectable_bias);
  }
  return line;
}

class Validator {
 public:
  Validator(const Invocation& invocation, const ValidateRequest& request)
      : invocation_(invocation),
        request_(request),
        seed_(request.validation.seed.value_or(std::random_device()() >> 1)) {
    for (Case& task : validation_cases(request.validation, seed_, invocation.workloads)) {
      task.impls = {port_name};
      cases_.emplace_back(invocation.workloads, task).require_host_memory();
      unsupported_part(request.validation.supports, cases_.back());  // Refuses a bad --supports.
    }
    const Port& port = request.validation.port;
    if ((port.runs || port.margin) && workload().porting.estimates.empty())
      throw InputError("--runs and --margin are for Monte Carlo ports");
    report_.users_commit = users_commit(cases_);
    if (!request.keep.empty() && fs::exists(request.keep) &&
        !(fs::is_directory(request.keep) && fs::is_empty(request.keep))) {
      throw InputError(
          fmt::format("--keep needs a new or empty folder, and '{}' is neither", request.keep));
    }
  }

  int run() {
    supervisor_.set_once(request_.options.once || !is_library());
    report_.machine = supervisor_.probe(is_library());
    if (is_library()) screen_.print(format_machine(report_.machine));
    screen_.print(fmt::format("{}: checking the port on {}, with --seed {}\n", workload().name,
                              cases_text(cases_.size()), seed_));
    check_all();
    if (failure_) {
      explain_failure();
    } else if (largest_passed_ && !request_.options.once &&
               (is_library() || workload().porting.estimates.empty())) {
      time(*largest_passed_);
    }

    const std::optional<int> signal = supervisor_.interrupt();
    if (signal) report_.interrupted = signal_name(*signal);
    const auto [status, summary] = verdict();
    screen_.print(summary);
    screen_.print(destination_.store(report_, !signal));
    return signal ? exit_by_signal + *signal : static_cast<int>(status);
  }

 private:
  struct Attempt {
    Case task;
    CaseRecord record;
  };

  const Workload& workload() const { return cases_.front().workload(); }
  bool is_library() const { return cases_.front().task().port->is_library(); }

  // A command's calls have a limit each. A library has the case's, which must be longer if the case
  // makes many calls.
  std::optional<double> case_time_limit(const Port& port, bool timed) const {
    if (!is_library()) return INFINITY;
    if (timed || !workload().porting.estimates.empty()) return std::nullopt;
    return port.time_limit;
  }

  // Only a failure's files stay in the scratch folder.
  Attempt attempt(Case task, const std::string& doing, bool timed = false) {
    supervisor_.set_once(!timed);
    task.port->folder = scratch_.path() / std::to_string(++attempts_);
    const PreparedCase prepared(invocation_.workloads, task);
    const ProgressLine line(fmt::format("{} {}", doing, settings_text(task)), true);
    auto [record, bad_input] =
        supervisor_.run(prepared, report_.machine, case_time_limit(*task.port, timed),
                        [&](const std::string& activity) { line.show(activity); });
    if (bad_input) throw InputError(record.reason.value_or(""));
    if (port_run(record).reason.value_or("").starts_with("no GPU")) {
      throw EnvironmentError(fmt::format("the port works on device memory, and there is {}",
                                         *port_run(record).reason));
    }
    // How many runs there were time for is part of what it takes to repeat them.
    if (const auto& seen = port_run(record).observables; seen.contains("runs")) {
      Case pinned = task;
      pinned.port->runs = static_cast<int>(*seen.at("runs").value);
      record.repeat = PreparedCase(invocation_.workloads, pinned)
                          .repeat_command(invocation_.executable, request_.options);
    }
    if (!port_failed(record)) fs::remove_all(task.port->folder);
    return {task, record};
  }

  void check_all() {
    for (const PreparedCase& prepared : cases_) {
      Attempt tried{prepared.task(), prepared.blank_record()};
      const std::string left_out = unsupported_part(request_.validation.supports, prepared);
      if (left_out.empty()) {
        tried = attempt(prepared.task(), "checking");
      } else {
        for (RunRecord& run : tried.record.runs) run.reason = left_out;
        tried.record.repeat = prepared.repeat_command(invocation_.executable, request_.options);
        conclude(tried.record);
      }
      if (supervisor_.interrupt()) return;
      report_.cases.push_back(tried.record);
      destination_.keep_progress(report_);
      if (left_out.empty()) reach_.add(prepared, port_run(tried.record).status);
      screen_.print(case_line(tried.task, port_run(tried.record)));
      if (port_run(tried.record).status == Status::pass) largest_passed_ = tried.task;
      if (!port_failed(tried.record)) {
        if (tried.record.status != Status::pass && tried.record.status != Status::skipped)
          screen_.print_case(tried.record, workload());
        continue;
      }
      if (!failure_) failure_ = tried;
      if (const auto causes = port_run(tried.record).diagnosis.size();
          causes >= (clearest_ ? port_run(clearest_->record).diagnosis.size() : 1))
        clearest_ = tried;
      // More cases show a wrong answer's pattern. They add nothing to a crash, or to a Monte Carlo
      // bias.
      if (port_run(tried.record).checks.empty() || !workload().porting.estimates.empty()) return;
    }
  }

  void explain_failure() {
    const Attempt first = *failure_;
    const Stopwatch clock;
    const bool hung =
        port_run(first.record).reason.value_or("").find("timed out") != std::string::npos;
    shrink(first.task, first.record.params, workload(), [&](const Case& smaller) {
      if (hung || supervisor_.interrupt() || clock.seconds() > shrinking_seconds) return false;
      try {
        if (!unsupported_part(request_.validation.supports, {invocation_.workloads, smaller})
                 .empty())
          return false;
        const Attempt tried = attempt(smaller, "shrinking to");
        // A tiny case may crash for reasons of its own.
        const bool alike = port_failed(tried.record) && port_run(tried.record).checks.empty() ==
                                                            port_run(first.record).checks.empty();
        if (alike) failure_ = tried;
        return alike;
      } catch (const InputError&) {
        return false;  // No valid case has that size.
      }
    });

    // A tiny case often has too few elements to show a pattern.
    if (clearest_ && clearest_->record.params != failure_->record.params) {
      screen_.print(fmt::format("\nWith {}:\n", settings_text(clearest_->task)));
      for (const std::string& sentence : port_run(clearest_->record).diagnosis)
        screen_.print(wrap("  " + sentence, 4));
    }
    if (failure_->record.params != first.record.params) {
      failure_->record.name += "-shrunk";
      report_.cases.push_back(failure_->record);
    }
    screen_.print(workload().porting.sizes.empty() || hung ? "\nThe failure:"
                                                           : "\nThe smallest failing case found:");
    screen_.print_case(failure_->record, workload());
    keep_files(failure_->task.port->folder);
  }

  void keep_files(const Path& from) const {
    if (!fs::exists(from)) return;
    Path to = request_.keep;
    for (int copy = 1; request_.keep.empty() && (to.empty() || fs::exists(to)); ++copy)
      to = fmt::format("reprise-failure-{}", copy);
    make_folder(to);
    fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    screen_.print(fmt::format("  its files are kept in {}\n", to.string()));
  }

  // A library runs beside all our implementations that can be a baseline.
  void time(Case task) {
    task.name += "-timed";
    if (is_library()) task.impls.clear();
    const Attempt timed = attempt(task, "timing", /*timed=*/true);
    report_.cases.push_back(timed.record);
    screen_.print_case(timed.record, workload());
    if (port_failed(timed.record)) keep_files(timed.task.port->folder);
  }

  std::pair<ExitStatus, std::string> verdict() const {
    std::map<Status, int> count;
    for (const CaseRecord& record : report_.cases) ++count[port_run(record).status];
    const std::string left_out =
        count[Status::skipped] == 0
            ? ""
            : fmt::format(" {} were left out, and are listed above as skipped.",
                          count[Status::skipped]);
    const auto say = [&](ExitStatus status, const std::string& words) {
      return std::pair(status, fmt::format("\nVerdict: {}.{}\n", words, left_out));
    };
    if (std::ranges::any_of(report_.cases, port_failed))
      return say(ExitStatus::failed, "the port fails");
    if (report_.interrupted)
      return say(ExitStatus::inconclusive, "none, after " + *report_.interrupted);
    if (exit_status(report_.cases) == ExitStatus::failed)
      return say(ExitStatus::failed, "none, as code other than the port failed");
    if (count[Status::inconclusive] > 0)
      return say(ExitStatus::inconclusive, "inconclusive: the port is too noisy to tell");
    if (count[Status::pass] == 0)
      return say(ExitStatus::inconclusive,
                 "inconclusive: the port supports none of the cases; give one with --set");
    if (const std::optional<Case> beyond = reach_.declined_beyond()) {
      return say(ExitStatus::inconclusive,
                 fmt::format("inconclusive: too little is left, as cases such as {} were declined. "
                             "If those sizes are not meant to work, say so with --supports",
                             settings_text(*beyond)));
    }
    const auto open = std::ranges::find_if_not(report_.cases, is_settled);
    if (open != report_.cases.end())
      return say(ExitStatus::inconclusive, "inconclusive: " + open->reason.value_or(""));
    return say(ExitStatus::held, "the port passes " + cases_text(count[Status::pass]));
  }

  RunOptions worker_options() const {
    RunOptions options = request_.options;
    options.energy &= !options.once && request_.validation.port.is_library();
    return options;
  }

  const Invocation& invocation_;
  const ValidateRequest& request_;
  std::uint64_t seed_;
  std::vector<PreparedCase> cases_;
  ReportDestination destination_{request_.output};
  Screen screen_{destination_.is_standard_output()};
  TemporaryFolder scratch_;
  Supervisor supervisor_{invocation_.executable, worker_options()};
  Report report_{.executable = invocation_.executable, .command = invocation_.command};
  std::optional<Attempt> failure_;
  std::optional<Attempt> clearest_;  // The last of those with the fullest diagnosis.
  std::optional<Case> largest_passed_;
  Reach reach_;
  int attempts_ = 0;
};

}  // namespace

int validate_command(const Invocation& invocation, const ValidateRequest& request) {
  return Validator(invocation, request).run();
}

}  // namespace reprise::harness
