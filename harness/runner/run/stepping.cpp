#include "harness/runner/run/stepping.hpp"

#include <algorithm>
#include <fstream>

#include "harness/core/support/stopwatch.hpp"
#include "harness/runner/run/repeats.hpp"

namespace reprise::harness {
namespace {

constexpr double progress_seconds = 0.25;

// By this thread, in all.
double seconds_waited_for_a_core() {
  double running = 0;
  double waiting = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> waiting;
  return 1e-9 * waiting;
}

// In strides of about progress_seconds, between which it can stop. Returns the watchers' seconds.
double step_through(Rig& rig, Stepper& stepper, const Watching& watching,
                    const Progress& progress) {
  Journal* const journal = watching.journal;
  const std::int64_t steps = stepper.steps();
  std::int64_t done = 0;
  if (journal != nullptr) {
    done = journal->begin(stepper);
  } else {
    stepper.initialise();
  }
  double watched_seconds = 0;
  const auto tell_watchers = [&] {
    rig.wait();
    const Stopwatch clock;
    for (StepWatcher* watcher : watching.watchers) watcher->reached(stepper, done);
    watched_seconds += clock.seconds();
  };
  const std::int64_t skip_from = watching.skips_the_middle ? steps / 4 : steps;
  const std::int64_t skip_to = watching.skips_the_middle ? steps - steps / 4 : steps;
  tell_watchers();
  for (std::int64_t stride = 1; done < steps;) {
    std::int64_t stop = done < skip_from ? skip_from : done < skip_to ? skip_to : steps;
    if (journal != nullptr) stop = std::min(stop, journal->next_stop(stepper, done));
    for (const StepWatcher* watcher : watching.watchers)
      stop = std::min(stop, watcher->next_stop(done));
    const std::int64_t count = std::min(stride, stop - done);
    const Stopwatch clock;
    skip_from <= done&& done < skip_to ? stepper.skip(count) : stepper.advance(count);
    rig.wait();
    done += count;
    if (const double seconds = clock.seconds(); seconds > 4 * progress_seconds) {
      stride = (count + 1) / 2;
    } else if (seconds < progress_seconds && count == stride) {
      stride *= 2;
    }
    tell_watchers();
    if (journal != nullptr) journal->reached(stepper, done);
    progress(static_cast<double>(done) / static_cast<double>(steps));
  }
  if (journal != nullptr) journal->end();
  stepper.finish();
  return watched_seconds;
}

}  // namespace

Stepper& stepper_of(Rig& rig) {
  auto* stepper = dynamic_cast<Stepper*>(&rig.runner());
  if (stepper == nullptr) throw std::logic_error("a problem divided into steps needs Steppers");
  return *stepper;
}

double run_watched(Rig& rig, const Watching& watching) {
  rig.poison_outputs();
  const Stopwatch clock;
  Stopwatch since_shown;
  const auto show = [&](double done) {
    if (since_shown.seconds() < progress_seconds) return;
    watching.progress(done);
    since_shown = Stopwatch();
  };
  // A Stepper that may end early knows better than its count of steps.
  bool reports_itself = false;
  rig.runner().progress = [&](double done) {
    reports_itself = true;
    show(done);
  };
  double watched_seconds = 0;
  if (auto* stepper = dynamic_cast<Stepper*>(&rig.runner())) {
    watched_seconds = step_through(rig, *stepper, watching, [&](double done) {
      if (!reports_itself) show(done);
    });
  } else {
    rig.runner().run();
  }
  rig.runner().progress = [](double) {};
  rig.wait();
  return clock.seconds() - watched_seconds;
}

Safeguard inspect_save_and_load(Rig& first, Rig& second, std::int64_t steps) {
  const std::int64_t before = steps / 2;
  for (Rig* rig : {&first, &second}) rig->poison_outputs();
  stepper_of(first).initialise();
  stepper_of(first).advance(before);
  stepper_of(second).load(clone(stepper_of(first).save()));
  for (Rig* rig : {&first, &second}) stepper_of(*rig).advance(steps - before);
  return safeguard("a saved state resumes exactly",
                   same_bits(stepper_of(first).save(), stepper_of(second).save()),
                   "after save and load it goes on differently, so its state is incomplete");
}

Retried run_on_new_inputs(Rig& rig, const Arrays& inputs) {
  const auto timed_run = [&] {
    rig.poison_outputs();
    rig.wait();
    const Stopwatch clock;
    rig.queue_call();
    rig.wait();
    return clock.seconds();
  };
  rig.overwrite_inputs(inputs);
  // On a busy machine, a right port would often lose its core just here, and seem to cache.
  const double waited_before = seconds_waited_for_a_core();
  double first_seconds = timed_run();
  first_seconds -= seconds_waited_for_a_core() - waited_before;
  Arrays outputs = rig.outputs();
  return {std::move(outputs), first_seconds, timed_run()};
}

}  // namespace reprise::harness
