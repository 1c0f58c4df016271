#include "harness/runner/run/program_timer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/device/program_trace.hpp"
#include "harness/core/measure/cpu_timer.hpp"
#include "harness/core/measure/other_work.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

struct TracedRun {
  ProgramTimes times;
  CallsWork work;
  Energy energy;
};

template <class Run, class Figure>
Timing timing_over(const std::vector<Run>& runs, const Figure& figure, std::string stopped,
                   std::string method) {
  Samples samples;
  for (const Run& run : runs) samples.add(std::invoke(figure, run));
  Timing timing = samples.summary();
  timing.stopped = runs.size() == 1 ? "sample limit" : std::move(stopped);
  timing.method = std::move(method);
  return timing;
}

double span_seconds(const CallsWork& work) {
  const auto [start, end] = span_of(work);
  return 1e-9 * static_cast<double>(end - start);
}

class ProgramTimer {
 public:
  ProgramTimer(const TimedProgram& program, const Machine& machine, RunRecord& run)
      : program_(program), machine_(machine), run_(run) {
    // Beside a run this long, a cold start is little.
    if (program.is_repeated && program.first.seconds >= host_limits_in_a_turn.ample_seconds)
      untraced_.push_back(program.first);
  }

  Energy time() {
    if (programs_may_use_a_gpu()) trace_once();
    if (run_.processor == Processor::cpu || !machine_.gpu) {
      sample();
    } else if (const std::optional<std::string> spoiler = sample_alone()) {
      run_.missing = spoiler;
      return {.reason = spoiler};
    }
    if (run_.processor == Processor::gpu && !machine_.gpu) {
      run_.diagnosis.push_back("other work on its GPU was not looked for: " +
                               machine_.no_gpu_reason.value_or(""));
    }
    record_wall_time();
    if (traced_.empty())
      return {.reason = "a program's energy is measured over the span of its GPU work"};
    record_trace();
    return energy();
  }

 private:
  std::optional<std::string> sample_alone() {
    OtherWork others(
        [this](double /*seconds_back*/) {
          look_for_other_work();
          return std::exchange(other_work_, std::nullopt);
        },
        machine_.gpu->busy ? 0 : usual_patience_seconds);
    return others.measure_alone([&] {
      if (others.seen()) {
        untraced_.clear();
        traced_.clear();
      }
      sample();
    });
  }

  void look_for_other_work() {
    if (!other_work_ && run_.processor == Processor::gpu && machine_.gpu)
      other_work_ = program_.find_other_work(machine_.gpu->device);
  }

  // Runs that were made already come first. The untraced come last, as those outputs are checked.
  void sample() {
    const SamplingLimits& limits = program_.is_repeated ? host_limits_in_a_turn : host_limits;
    SamplingLimits traced_limits = limits;
    traced_limits.min_seconds = 0;
    Samples kernels(traced_limits);
    const Stopwatch tracing;
    for (std::size_t taken = 0; is_traceable_ && !other_work_;) {
      if (taken == traced_.size()) {
        trace_once();
        look_for_other_work();
        continue;
      }
      kernels.add(kernel_seconds(traced_[taken++].work));
      // A program's start-up makes each sample dear, however short its kernels are.
      const auto reason = kernels.reason_to_stop(tracing.seconds() + traced_[0].times.seconds);
      tracing_stopped_ = reason.value_or("");
      if (reason) break;
    }
    Samples walls(limits);
    double spent = 0;
    for (const ProgramTimes& times : untraced_) {
      walls.add(times.seconds);
      spent += times.seconds;
    }
    for (const Stopwatch clock; !other_work_;) {
      const auto reason = walls.reason_to_stop(spent + clock.seconds());
      stopped_ = reason.value_or("");
      if (reason) break;
      walls.add(untraced_.emplace_back(program_.run({})).seconds);
      look_for_other_work();
    }
  }

  void trace_once() {
    const bool did_gpu_work = std::exchange(is_traceable_, false);
    std::optional<ProgramTrace> trace;
    try {
      trace.emplace();
      TracedRun traced;
      const auto run = [&] { traced.times = program_.run(trace->environment()); };
      std::vector<CounterStep> steps;
      if (machine_.gpu && machine_.gpu_energy.source) {
        steps = log_energy(program_.open_counter(machine_.gpu->device), run);
      } else {
        run();
      }
      traced.work = trace->work();
      if (traced.work.empty()) {
        if (did_gpu_work) throw EnvironmentError("it gives the GPU work in some runs only");
        if (!trace->started_cuda()) untraced_.push_back(traced.times);
        return;
      }
      traced.energy = energy_over(traced.work, steps);
      traced_.push_back(std::move(traced));
      run_.processor = Processor::gpu;
      is_traceable_ = true;
    } catch (const EnvironmentError& error) {
      give_up_tracing(error.what(), trace && trace->started_cuda());
    } catch (const PortFailure& failure) {
      if (!trace->started_cuda()) throw;
      // The fault may be the tracer's, or one of its own that comes and goes.
      run_.missing = std::string("it fails when it is traced: ") + failure.what();
      give_up_tracing("it fails when it is traced", true);
    }
  }

  // The runs that were whole may be the short ones, so they go too.
  void give_up_tracing(const std::string& reason, bool started_cuda) {
    traced_.clear();
    run_.unmeasured["trace"] = reason;
    if (started_cuda) run_.processor = Processor::gpu;
  }

  Energy energy_over(const CallsWork& work, const std::vector<CounterStep>& steps) {
    if (!machine_.gpu) return {.reason = machine_.gpu_energy.reason};
    const int device = machine_.gpu->device;
    const auto elsewhere =
        std::ranges::find_if(work, [&](const GpuWork& each) { return each.device != device; });
    if (elsewhere != work.end()) {
      const std::string remark = fmt::format(
          "it works on device {}, and only device {} is described and watched (--device)",
          elsewhere->device, device);
      if (std::ranges::count(run_.diagnosis, remark) == 0) run_.diagnosis.push_back(remark);
      return {.reason = remark};
    }
    if (!machine_.gpu_energy.source) return {.reason = machine_.gpu_energy.reason};
    const auto [start, end] = span_of(work);
    return energy_between(steps, 1e-9 * static_cast<double>(start),
                          1e-9 * static_cast<double>(end));
  }

  void record_wall_time() {
    run_.seconds =
        timing_over(untraced_, &ProgramTimes::seconds, stopped_, "wall clock of the whole command");
    run_.seconds->cpu = timing_over(untraced_, &ProgramTimes::cpu_seconds, "", "").median;
    for (const auto& [name, seconds] : observables_of(untraced_.back()))
      run_.observables[name] = {seconds};
    if (!std::ranges::all_of(untraced_,
                             [](const ProgramTimes& times) { return times.printed.has_value(); }))
      return;
    run_.scopes[scope::printed] = timing_over(
        untraced_, [](const ProgramTimes& times) { return times.printed->seconds; }, stopped_,
        "the program's own clock");
    if (const int matches = untraced_.back().printed->matches; matches > 1)
      run_.diagnosis.push_back(
          fmt::format("its self-reported time is the sum of {} matches", matches));
  }

  void record_trace() {
    const double traced_wall =
        timing_over(traced_, [](const TracedRun& run) { return run.times.seconds; }, "", "").median;
    std::vector<CallsWork> calls;
    calls.reserve(traced_.size());
    for (TracedRun& run : traced_) calls.push_back(std::move(run.work));
    run_.scopes[scope::span] = timing_over(calls, span_seconds, tracing_stopped_,
                                           "from the first GPU work to the last, by CUPTI");
    run_.scopes[scope::kernel] =
        timing_over(calls, kernel_seconds, tracing_stopped_, "while any kernel ran, by CUPTI");
    run_.scopes[scope::copy] =
        timing_over(calls, copy_seconds, tracing_stopped_, "while any copy ran, by CUPTI");
    run_.trace = {timing_over(calls, busy_seconds, "", "").median, run_.seconds->median,
                  kernel_times(calls), copy_bytes(calls), traced_wall};
  }

  // That of the middle run, with an interval that covers all of them.
  Energy energy() const {
    std::vector<Energy> all;
    for (const TracedRun& run : traced_) {
      if (!run.energy.joules) return run.energy;
      all.push_back(run.energy);
    }
    std::ranges::sort(all, {}, &Energy::joules);
    Energy middle = all[all.size() / 2];
    middle.low = std::ranges::min(all, {}, &Energy::low).low;
    middle.high = std::ranges::max(all, {}, &Energy::high).high;
    middle.source = machine_.gpu_energy.source;
    middle.idle_watts = machine_.gpu_energy.idle_watts;
    return middle;
  }

  const TimedProgram& program_;
  const Machine& machine_;
  RunRecord& run_;
  std::vector<ProgramTimes> untraced_;
  std::vector<TracedRun> traced_;
  bool is_traceable_ = false;  // Its last traced run had GPU work, and lost none of it.
  std::optional<std::string> other_work_;
  std::string stopped_;
  std::string tracing_stopped_;
};

}  // namespace

bool runs_a_program(const Case& task) {
  return (task.reference && task.reference->is_program()) ||
         std::ranges::any_of(task.ports(), &Port::is_program);
}

Energy time_program(const TimedProgram& program, const Machine& machine, RunRecord& run) {
  return ProgramTimer(program, machine, run).time();
}

}  // namespace reprise::harness
