#include "harness/runner/run/measurer.hpp"

#include <algorithm>

#include "harness/core/device/device.hpp"
#include "harness/core/measure/cpu_timer.hpp"
#include "harness/core/measure/sampling.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/support/host.hpp"
#include "harness/runner/rigs/all_cores.hpp"

namespace reprise::harness {

// Work that outlasted the wait before the first case is not waited for in each.
Measurer::Measurer(const Machine& machine, Announce announce)
    : machine_(machine),
      announce_(std::move(announce)),
      other_work_(find_other_work, machine.gpu && machine.gpu->busy ? 0 : usual_patience_seconds) {}

// Keeps what `measure` records only if nothing spoilt it.
bool Measurer::alone(RunRecord& run, const std::function<void(RunRecord&)>& measure) {
  if (run.processor == Processor::cpu) {
    measure(run);
    return true;
  }
  RunRecord attempt;
  const std::optional<std::string> spoiler =
      other_work_.measure_alone([&] { measure(attempt = run); });
  if (spoiler) {
    run.missing = spoiler;
  } else {
    run = std::move(attempt);
  }
  return !spoiler;
}

void Measurer::time(Trial& trial, double first_seconds, const Coverage& coverage) {
  announce_("timing");
  RunRecord& run = trial.run;
  if (trial.plan.external) {
    // The runner also checks and reads the program's files, which is not the program's time.
    run.seconds = time_program([&runner = trial.rig->runner()] {
      runner.run();
      return runner.timings().at("wall_seconds");
    });
    run.unmeasured["setup_seconds"] = "a program sets up in every call";
  } else if (!alone(run, [&](RunRecord& into) { record_time(into, trial.rig->time()); })) {
    run.unmeasured["setup_seconds"] = *run.missing;
    return;
  } else if (trial.journal) {
    run.unmeasured["setup_seconds"] = "the first run kept checkpoints";
  } else if (run.processor == Processor::gpu && other_work_.seen()) {
    run.unmeasured["setup_seconds"] = *other_work_.seen();
  } else {
    // What the first call costs beyond a later one is loading and lazy initialisation.
    run.setup_seconds =
        trial.rig->setup_seconds() + std::max(0.0, first_seconds - run.seconds->median);
  }
  Work work = trial.plan.work;
  const std::optional<double> done = trial.rig->runner().work_done();
  if (trial.partial) {
    extrapolate(*run.seconds, done ? work.amount / *done : coverage.factor());
  } else if (done) {
    work = work.scaled_to(*done);
  }
  rate(run, work, run.processor == Processor::gpu ? &*machine_.gpu : nullptr);
  if (const auto& prediction = trial.plan.prediction) {
    run.cost_model = CostModel{prediction->model, prediction->baseline, prediction->speedup};
  }
}

void Measurer::measure_the_rest(Trial& trial, const Coverage& coverage, bool on_all_cores) {
  announce_("timing end to end");
  alone(trial.run, [&](RunRecord& into) {
    into.end_to_end_seconds = trial.rig->end_to_end_seconds(*into.seconds);
  });
  if (on_all_cores) time_all_cores(trial, coverage);
  measure_energy(trial);
}

void Measurer::time_all_cores(Trial& trial, const Coverage& coverage) const {
  const bool by_units = trial.partial && !coverage.late_steps();
  const double written = total_bytes(trial.plan.outputs) / (by_units ? coverage.factor() : 1);
  if (machine_.cores * written > usable_memory_bytes() / 2) {
    trial.run.unmeasured["all_cores"] = "one copy a core would not fit in memory";
    return;
  }
  announce_("timing on all cores");
  trial.run.all_cores = time_on_all_cores([&] { trial.rig->runner().run(); }, machine_.cores,
                                          trial.run.seconds->calls_per_sample);
  if (trial.partial) extrapolate(trial.run.all_cores->seconds, *trial.run.seconds->extrapolated_by);
}

void Measurer::measure_energy(Trial& trial) {
  RunRecord& run = trial.run;
  const EnergySource& source =
      run.processor == Processor::gpu ? machine_.gpu_energy : machine_.cpu_energy;
  if (!source.source) {
    run.energy.reason = source.reason;
  } else if (trial.plan.external) {
    run.energy.reason = "a program's energy cannot be told from that of checking its files";
  } else if (run.reason || !all_passed(run.checks)) {
    run.energy.reason = "only a correct result has its energy measured";
  } else {
    announce_("measuring energy");
    if (!alone(run, [&](RunRecord& into) { into.energy = trial.rig->energy(*into.seconds); }))
      return;
    run.energy.idle_watts = source.idle_watts;
    if (trial.partial && run.energy.joules) *run.energy.joules *= *run.seconds->extrapolated_by;
  }
}

}  // namespace reprise::harness
