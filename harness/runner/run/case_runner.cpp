#include "harness/runner/run/case_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "gpu/support/too_large.hpp"
#include "harness/core/arrays/hash.hpp"
#include "harness/core/device/device.hpp"
#include "harness/core/device/traced_timer.hpp"
#include "harness/core/measure/cpu_timer.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/run/checker.hpp"
#include "harness/runner/run/measurer.hpp"
#include "harness/runner/run/repeats.hpp"
#include "harness/runner/run/saving.hpp"
#include "harness/runner/run/settling.hpp"

namespace reprise::harness {
namespace {

// Serial code that needs longer for a case on one core, as a share of the reference's limit, is
// timed on a part.
constexpr double timed_whole_share = 0.025;
constexpr double longest_traced_call_seconds = 1;

Code code_of(const Port& port, const std::function<std::string(const std::string&)>& digest_of) {
  Code code{port.program};
  for (const std::string& file : port.files()) code.files[file] = digest_of(file);
  if (!port.precision.empty()) code.precision = port.precision;
  return code;
}

class CaseRunner {
 public:
  CaseRunner(const PreparedCase& prepared, const RunOptions& options, const Machine& machine,
             const Observer& observer, const CheckpointOptions& checkpoints,
             std::optional<Settled>& settled)
      : prepared_(prepared),
        problem_(prepared.problem()),
        options_(options),
        machine_(machine),
        observer_(observer),
        checkpoints_(hand_over_from(prepared.implementations().front().name, checkpoints)),
        settled_(settled),
        record_(prepared.blank_record()),
        known_(prepared.workload().porting.is_spec()
                   ? Arrays()
                   : known_answers(prepared.workload(), prepared.task())),
        checker_(
            {prepared, inputs_, known_, options.reference_seconds,
             [this](const Implementation& other) { return !obstacle(other); },
             [this](Trial& trial) { mount(trial); },
             [this](const std::string& doing, double granted) { announce(doing, 0, granted); }}) {}

  // Whether the run was cut short, as better settings were found for the case.
  bool is_superseded() const { return is_superseded_; }

  CaseRecord run() {
    observer_(record_, {.text = "making the inputs"});
    inputs_ = problem_.make_inputs();
    identify();
    for (current_ = 0; current_ < record_.runs.size(); ++current_) {
      attempt();
      if (is_superseded_) return record_;
    }
    time_what_waited();
    for (RunRecord& run : record_.runs) {
      if (whole_work_) extrapolate_to_work(run, *whole_work_);
    }
    require_a_gpu_run();
    for (RunRecord& run : record_.runs) {
      if (settled_) settled_->apply_to(run);
    }
    return record_;
  }

 private:
  void identify() {
    inputs_hash_ = hash_arrays(inputs_);
    const Arrays side = problem_.side_inputs();
    if (!side.empty()) side_hash_ = hash_arrays(side);
    record_.input_hash = side.empty() ? inputs_hash_ : sha256(inputs_hash_ + side_hash_);
    // The points of a sweep, and often the sides of a study, share their files.
    std::map<std::string, std::string> digests;
    const auto digest_of = [&](const std::string& file) {
      if (!digests.contains(file)) digests[file] = hash_file(file);
      return digests.at(file);
    };
    std::string programs;
    for (const std::string& program : prepared_.programs()) programs += digest_of(program);
    if (!programs.empty()) record_.program_hash = sha256(programs);
    const Case& task = prepared_.task();
    if (task.spec) record_.spec_hash = hash_file(*task.spec);
    if (task.reference) record_.runs.front().code = code_of(*task.reference, digest_of);
    for (const Port& port : task.ports()) {
      const auto run = std::ranges::find(record_.runs, port.name, &RunRecord::impl);
      if (run != record_.runs.end()) run->code = code_of(port, digest_of);
    }
  }

  void announce(const std::string& doing, double gpu_call_seconds = 0,
                double granted_seconds = 0) const {
    observer_(record_, {current_, fmt::format("{}: {}", record_.runs[current_].impl, doing),
                        gpu_call_seconds, granted_seconds});
  }

  // What keeps it from running, if anything.
  struct Obstacle {
    std::string reason;
    bool leaves_a_gap = false;  // The case is then no pass.
  };

  bool was_named(const Implementation& implementation) const {
    return std::ranges::count(prepared_.task().impls, implementation.name) > 0;
  }

  Obstacle beyond_this_gpu(const Implementation& implementation, std::string reason) const {
    return {std::move(reason), implementation.role != Role::peer || was_named(implementation)};
  }

  // Beside such a peer, the reference would take only some of a long case's steps, and no run would
  // reach the result.
  bool is_a_needless_baseline(const Implementation& peer) const {
    return peer.role == Role::peer && is_serial(peer) && !was_named(peer) &&
           problem_.division.kind == Division::Kind::steps &&
           std::ranges::all_of(prepared_.implementations(), [&](const Implementation& other) {
             return is_serial(other) || (other.processor == Processor::gpu && !machine_.gpu);
           });
  }

  std::optional<Obstacle> obstacle(const Implementation& implementation) const {
    const Plan plan = problem_.plan(implementation);
    const bool on_gpu = implementation.processor == Processor::gpu;
    if (is_a_needless_baseline(implementation))
      return Obstacle{"only CPU code runs, which needs no baseline"};
    if (!plan.unsupported.empty())
      return Obstacle{plan.unsupported, was_named(implementation) && plan.stand_in.empty() &&
                                            (!on_gpu || machine_.gpu)};
    if (on_gpu) {
      if (!machine_.gpu) return Obstacle{"no GPU: " + machine_.no_gpu_reason.value_or("")};
      if (device_lost_)
        return beyond_this_gpu(implementation,
                               "an earlier error left the GPU unusable for this case");
      const double needed =
          total_bytes(problem_.input_specs()) + total_bytes(plan.outputs) + plan.working_bytes;
      if (needed > static_cast<double>(machine_.gpu->memory_bytes))
        return beyond_this_gpu(implementation,
                               fmt::format("it needs {}, which is more than the GPU has",
                                           format_quantity(needed, "B")));
    }
    const Status reference = record_.runs.front().status;
    if (current_ == 0 || reference == Status::pass || reference == Status::inconclusive)
      return std::nullopt;
    return Obstacle{"there is no correct reference to check it against", true};
  }

  static void skip(RunRecord& run, const Obstacle& obstacle) {
    run.reason = obstacle.reason;
    if (obstacle.leaves_a_gap) run.missing = obstacle.reason;
  }

  // With a GPU at hand, a reference that passed alone is not what was asked for.
  void require_a_gpu_run() {
    const auto first = std::ranges::find(record_.runs, Processor::gpu, &RunRecord::processor);
    const bool any_ran = std::ranges::any_of(record_.runs, [](const RunRecord& run) {
      return run.processor == Processor::gpu && run.status != Status::skipped;
    });
    if (machine_.gpu && first != record_.runs.end() && !any_ran) first->missing = first->reason;
  }

  std::vector<const Implementation*> others_that_will_run() const {
    std::vector<const Implementation*> others;
    for (const Implementation& other : std::span(prepared_.implementations()).subspan(1)) {
      if (!obstacle(other)) others.push_back(&other);
    }
    return others;
  }

  // The run that gives the case's result: the first of ours under test, or else the fast CPU code.
  const Implementation& find_principal() const {
    const Implementation* principal = &prepared_.implementations().front();
    for (const Implementation* other : others_that_will_run()) {
      if (other->role == Role::gpu) return *other;
      if (other->role == Role::reference && problem_.plan(*other).can_finish) principal = other;
    }
    return *principal;
  }
  const Coverage& coverage() const { return checker_.coverage(); }

  bool is_measured(const Implementation& implementation) const {
    return !options_.once && (options_.baselines || !is_serial(implementation));
  }

  void attempt() {
    const Implementation& implementation = prepared_.implementations()[current_];
    RunRecord& run = record_.runs[current_];
    if (const std::optional<Obstacle> found = obstacle(implementation)) return skip(run, *found);
    try {
      const auto whole_run = [&] { return carry_out(implementation); };
      run = current_ == 0 ? as_the_reference(whole_run) : whole_run();
    } catch (const InputError&) {
      throw;
    } catch (const WindowFailed& failure) {
      run.checks = {failure.check};
      decide(run);
    } catch (const PortDeclined& declined) {
      run.reason = declined.what();
    } catch (const gpu::TooLargeForGpu& refusal) {
      skip(run, beyond_this_gpu(implementation, refusal.what()));
    } catch (const std::exception& error) {
      run.status = implementation.role == Role::port ? Status::fail : Status::error;
      const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
      run.reason = out_of_memory ? "out of host memory" : error.what();
      if (implementation.processor == Processor::gpu) device_lost_ = !device_is_usable();
    }
    // A failed run on the host may have spoilt the inputs for the rest.
    if (implementation.processor == Processor::cpu && run.status != Status::pass &&
        hash_arrays(inputs_) != inputs_hash_) {
      inputs_ = problem_.make_inputs();
    }
  }

  RunRecord carry_out(const Implementation& implementation) {
    announce("setting up");
    auto own = std::make_unique<Trial>(implementation, problem_, inputs_);
    Trial& trial = *own;
    trial.run = record_.runs[current_];
    if (current_ == 0) choose_what_to_check(trial);
    choose_its_part(trial);
    mount(trial);

    announce("first run");
    const bool has_outputs = !(trial.partial && coverage().has_steps());
    Snapshots snapshots(problem_.division.count);
    run_first(trial, has_outputs, snapshots);
    const Arrays first = has_outputs ? trial.outputs() : Arrays();
    if (has_outputs && is_principal(implementation)) review(trial, first);
    if (is_superseded_) return trial.run;

    const bool is_timed_in_part = is_measured(implementation) && is_too_slow_to_time(trial);
    if (is_measured(implementation) && !is_timed_in_part) measurer_.time(trial);
    const bool measured = trial.run.seconds.has_value();
    const Arrays last = measured ? trial.outputs() : first;
    announce_checks(trial);
    if (has_outputs) checker_.check(trial, first, last);
    if (implementation.role == Role::port) repeat(trial, last);
    if (!options_.save.empty() && !trial.partial) {
      trial.run.pictures = save_outputs(Path(options_.save) / implementation.name, last,
                                        problem_.files(inputs_, last));
    }
    for (const auto& [name, seconds] : trial.rig->runner().timings())
      trial.run.observables[name] = {seconds};
    if (measured) measurer_.measure_the_rest(trial, wants_all_cores(trial));

    for (const Safeguard& found : trial.rig->inspect()) trial.run.safeguards.push_back(found);
    decide(trial.run);
    if (trial.run.status == Status::pass) challenge(trial);
    if (trial.run.status == Status::pass && !trial.partial) note_whole_run(trial, snapshots);
    if (is_principal(implementation)) conclude_principal(trial, last);
    if (measured) trace_if_last_on_the_gpu(trial);

    if (!is_timed_in_part) return trial.run;
    trial.run.setup_seconds = trial.rig->setup_seconds();
    trial.rig.reset();
    return waiting_.emplace_front(current_, std::move(own)).second->run;
  }

  // So that a comparison can name the kernel that grew. Tracing may leave later launches slower,
  // so nothing may be timed on the GPU after it. Programs and functions are traced as they are
  // timed.
  void trace_if_last_on_the_gpu(Trial& trial) const {
    const auto is_on_gpu = [](const Implementation& one) {
      return one.processor == Processor::gpu;
    };
    const Implementation& own = trial.implementation;
    RunRecord& run = trial.run;
    if (!is_on_gpu(own) || !(own.role == Role::port || is_principal(own)) ||
        trial.plan.calling != Calling::direct || run.status != Status::pass ||
        run.seconds->median > longest_traced_call_seconds ||
        std::ranges::any_of(std::span(prepared_.implementations()).subspan(current_ + 1),
                            is_on_gpu))
      return;
    announce("tracing");
    run.trace = trace_one_call([&] { trial.rig->queue_call(); }, run.seconds->median);
  }

  void run_first(Trial& trial, bool is_whole_run, Snapshots& snapshots) {
    const Threads threads(thread_count());
    if (is_whole_run) {
      open_journal(trial);
      Watching watching{
          [&](double done) { announce(fmt::format("first run, {:.0f}%", 100 * done)); },
          trial.journal ? &*trial.journal : nullptr};
      if (coverage().has_steps() && states_.empty() && !options_.once && options_.baselines)
        watching.watchers.push_back(&snapshots);
      checker_.run_whole(trial, watching);
    } else {
      checker_.run_first_window(trial);
    }
    trial.divides = threads.found_parts();
    if (trial.journal)
      std::ranges::copy(trial.journal->history(), std::back_inserter(trial.run.diagnosis));
    if (trial.implementation.processor == Processor::gpu)
      announce("first run done", trial.first_seconds);
    trial.run.peak_memory_bytes = trial.rig->peak_memory_bytes();
    if (!trial.run.peak_memory_bytes)
      trial.run.unmeasured["peak_memory_bytes"] =
          trial.plan.calling == Calling::function
              ? "its framework keeps a pool of memory"
              : "another process took or freed memory meanwhile";
  }

  void note_whole_run(const Trial& trial, Snapshots& snapshots) {
    if (!whole_work_) whole_work_ = trial.rig->runner().work_done();
    if (snapshots.states.empty()) return;
    states_ = std::move(snapshots.states);
    steps_taken_ = steps_taken(problem_.division, trial);
  }

  bool is_too_slow_to_time(const Trial& trial) const {
    if (!is_serial(trial.implementation) || problem_.division.count == 1) return false;
    if (coverage().has_steps() && !trial.is_stepper()) return false;
    // A resumed run says nothing of its length.
    return trial.partial || was_resumed(trial) ||
           trial.first_seconds * (trial.divides ? machine_.cores : 1) >
               timed_whole_share * options_.reference_seconds;
  }

  // Steps are timed from the states of a whole run, which may be a later one's. The last is timed
  // first, as it is usually the fastest, and may spare the others their time on all cores.
  void time_what_waited() {
    for (auto& [index, trial] : waiting_) {
      current_ = index;
      announce("timing");
      measurer_.measure_a_part(*trial, wants_all_cores(*trial), states_, steps_taken_);
      record_.runs[index] = trial->run;
      trial.reset();
    }
  }

  bool is_principal(const Implementation& implementation) const {
    return &implementation == principal_ && prepared_.task().ports().empty();
  }

  void conclude_principal(Trial& trial, const Arrays& outputs) {
    if (trial.run.compared) record_.checked = coverage_text(problem_.division, *trial.run.compared);
    if (current_ == 0 && trial.journal && trial.journal->inherited_steps() > 0) {
      record_.checked = fmt::format("all but the first {} steps, which another implementation took",
                                    trial.journal->inherited_steps());
    }
    if (options_.corrupt && !trial.partial && trial.run.status == Status::pass)
      checker_.corrupt(trial, outputs);
  }

  void review(const Trial& trial, const Arrays& outputs) {
    if (settled_) return;
    const Scout scout{
        trial.implementation, trial.units,
        std::bind_front(&CaseRunner::make_rig, this, trial.implementation.processor),
        [&](const std::string& doing, double granted) { announce(doing, 0, granted); }};
    settled_ = settle(prepared_, scout, inputs_, outputs, trial.first_seconds);
    is_superseded_ = !settled_->chosen.empty();
  }

  // The time limit is the port's. Its checks run it again, and the reference many times.
  void announce_checks(const Trial& trial) {
    const Implementation& implementation = trial.implementation;
    constexpr double most_reruns = 40;
    Activity next{current_, implementation.name + ": checking"};
    if (current_ == 0) reference_seconds_ = trial.first_seconds;
    if (implementation.role == Role::port)
      next.granted_seconds =
          most_reruns * reference_seconds_ + longest_repeats * seconds_of_calls();
    observer_(record_, next);
  }

  double seconds_of_calls() const { return prepared_.task().ports().at(0).seconds_of_calls; }

  void repeat(Trial& trial, const Arrays& right) const {
    if (checker_.is_judged_by_other_runs(trial.implementation) || !all_passed(trial.run.checks) ||
        !std::ranges::all_of(trial.run.safeguards, &Safeguard::passed))
      return;
    repeat_calls(
        *trial.rig, right, trial.first_seconds, seconds_of_calls(),
        [&](const Arrays& outputs) { return checker_.judge(trial, outputs); }, trial.run);
  }

  // A part of a case is short, and is simply done again.
  void open_journal(Trial& trial) const {
    if (checkpoints_.folder.empty() || trial.partial || !trial.is_stepper()) return;
    CheckpointOptions own = checkpoints_;
    for (const Implementation& later :
         std::span(prepared_.implementations()).subspan(current_ + 1)) {
      if (!obstacle(later) && does_it_all(later)) own.stop_at.reset();
    }
    StateLabel label = label_of(record_, inputs_hash_, trial.implementation.name);
    label.side_inputs = side_hash_;
    label.chosen = prepared_.task().choices.made;
    // Release 1.0 kept a stand-in's state under the name that was asked for.
    for (const Implementation& other : prepared_.implementations()) {
      if (own.heir.empty() && problem_.plan(other).stand_in == label.impl)
        std::tie(own.heir, own.taken_from) = std::tie(label.impl, other.name);
    }
    const std::vector<Window>& windows = coverage().windows;
    trial.journal.emplace(own, label, current_ == 0 || windows.empty() ? 0 : windows.back().steps);
  }

  void challenge(Trial& trial) const {
    if (!problem_.challenge) return;
    const auto retry = std::bind_front(run_on_new_inputs, std::ref(*trial.rig));
    std::ranges::move(problem_.challenge(trial.implementation, retry),
                      std::back_inserter(trial.run.checks));
    decide(trial.run);
  }

  void choose_what_to_check(const Trial& reference) {
    const std::vector<const Implementation*> others = others_that_will_run();
    const bool is_on_cpu_alone =
        std::ranges::all_of(others, [](const Implementation* other) { return is_serial(*other); });
    principal_ = &find_principal();
    // The reference keeps what it has begun, and gives a result that nothing else would.
    const bool has_begun =
        !checkpoints_.folder.empty() && checkpoints_.heir.empty() &&
        std::filesystem::exists(state_path(checkpoints_.folder, reference.implementation.name));
    const bool saves = !options_.save.empty();
    const bool finishes =
        has_begun || (reference.plan.can_finish
                          ? is_on_cpu_alone || saves
                          : saves && is_on_cpu_alone && principal_ == &reference.implementation);
    if (!others.empty() && !finishes) checker_.choose_coverage(reference, *principal_);
    if (is_serial(*principal_) && !coverage().is_partial) principal_ = &reference.implementation;
    const Coverage& chosen = coverage();
    std::int64_t count = chosen.has_steps() ? 0 : chosen.units.size();
    for (const Window& window : chosen.windows) count += window.steps;
    record_.checked =
        chosen.is_partial
            ? coverage_text(chosen.division, {chosen.division.noun, chosen.division.count, count})
            : whole_case;
  }

  bool does_it_all(const Implementation& implementation) const {
    return !coverage().is_partial || !is_serial(implementation) ||
           (problem_.plan(implementation).can_finish &&
            (is_principal(implementation) || !options_.save.empty()));
  }

  void choose_its_part(Trial& trial) const {
    trial.partial = coverage().is_partial && (current_ == 0 || !does_it_all(trial.implementation));
    trial.units = trial.partial ? coverage().units : cover_all(problem_.division).units;
  }

  void mount(Trial& trial) const {
    trial.rig = make_rig(trial.implementation.processor, trial.plan, trial.inputs, trial.units);
  }

  std::unique_ptr<Rig> make_rig(Processor processor, const Plan& plan, const Arrays& inputs,
                                const Units& units) const {
    SamplingLimits limits = options_.is_repeated ? host_limits_in_a_turn : host_limits;
    if (processor == Processor::gpu) {
      select_device(options_.device);
      limits = limits_for(options_.min_gpu_seconds);
    }
    return harness::make_rig(processor, plan, inputs, units, limits);
  }

  bool wants_all_cores(const Trial& trial) const {
    return is_serial(trial.implementation) && trial.plan.calling == Calling::direct &&
           (current_ > 0 || !others_that_will_run().empty());
  }

  const PreparedCase& prepared_;
  const Problem& problem_;
  const RunOptions& options_;
  const Machine& machine_;
  const Observer& observer_;
  CheckpointOptions checkpoints_;
  std::optional<Settled>& settled_;
  bool is_superseded_ = false;
  Measurer measurer_{machine_, problem_, [this](const std::string& doing) { announce(doing); },
                     options_.is_repeated};
  CaseRecord record_;
  Arrays known_;
  Arrays inputs_;
  Checker checker_;
  const Implementation* principal_ = nullptr;
  std::string inputs_hash_;
  std::string side_hash_;
  States states_;  // Of the first whole run that passed.
  std::int64_t steps_taken_ = problem_.division.count;
  std::list<std::pair<std::size_t, std::unique_ptr<Trial>>> waiting_;  // To be timed from those.
  std::size_t current_ = 0;
  std::optional<double> whole_work_;  // As the first whole run counted it.
  double reference_seconds_ = 0;
  bool device_lost_ = false;
};

}  // namespace

CaseRecord run_case(const PreparedCase& prepared, const RunOptions& options, const Machine& machine,
                    const Observer& observer, const CheckpointOptions& checkpoints) {
  std::optional<PreparedCase> resumed;
  if (const auto chosen = choices_in(checkpoints.folder); !chosen.empty())
    resumed.emplace(prepared.choosing(chosen));
  const PreparedCase& first = resumed ? *resumed : prepared;
  std::optional<Settled> settled;
  CaseRecord earlier;
  {
    CaseRunner runner(first, options, machine, observer, checkpoints, settled);
    earlier = runner.run();
    if (!runner.is_superseded()) return earlier;
  }

  for (const RunRecord& run : earlier.runs) {
    if (!options.save.empty()) std::filesystem::remove_all(Path(options.save) / run.impl);
  }
  discard_states(checkpoints.folder);
  CaseRecord record = CaseRunner(first.choosing(settled.value().chosen), options, machine, observer,
                                 checkpoints, settled)
                          .run();
  // They say where the first attempt resumed.
  for (std::size_t i = 0; i < std::min(record.runs.size(), earlier.runs.size()); ++i) {
    std::vector<std::string>& diagnosis = record.runs[i].diagnosis;
    diagnosis.insert(diagnosis.begin(), earlier.runs[i].diagnosis.begin(),
                     earlier.runs[i].diagnosis.end());
  }
  return record;
}

}  // namespace reprise::harness
