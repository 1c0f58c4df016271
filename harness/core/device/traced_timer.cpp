#include "harness/core/device/traced_timer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "harness/core/device/device.hpp"
#include "harness/core/device/gpu_timer.hpp"
#include "harness/core/device/instruments.hpp"
#include "harness/core/device/tracer.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

// Several turns of Python's threads.
constexpr auto wait_for_late_work = std::chrono::milliseconds(30);
// Beside a busy time, the wall time needs no narrow interval.
constexpr SamplingLimits rough_limits{.min_seconds = 0, .narrow_share = 0.05, .wall_seconds = 0.3};
constexpr SamplingLimits launch_limits{.min_samples = 50, .min_seconds = 0, .wall_seconds = 0.03};
constexpr std::size_t most_calls_kept = 32;

class TracedSampler {
 public:
  explicit TracedSampler(const TracedCall& work) : work_(work) {}

  GpuSample by_wall_clock() {
    make_cold();
    GpuSample sample = call_and_wait();
    sample.clock_hz = read_clock();
    return sample;
  }

  GpuSample by_busy_time(Tracer& tracer) {
    make_cold();
    tracer.take();
    GpuSample sample = call_and_wait();
    const CallsWork& work = calls_[taken_++ % most_calls_kept] = tracer.take();
    sample.seconds = busy_seconds(work);
    sample.clock_hz = read_clock();
    return sample;
  }

  std::span<const CallsWork> last_calls() const {
    return {calls_.data(), std::min(taken_, most_calls_kept)};
  }

 private:
  void make_cold() {
    work_.before_sample();
    wait_for_device();
    flush_.queue(stream_.get());
    clock_.queue_start(stream_.get());
    wait_for_device();
  }

  GpuSample call_and_wait() const {
    const Stopwatch clock;
    work_.call();
    const double host_seconds = clock.seconds();
    wait_for_device();
    return {.seconds = clock.seconds(), .host_seconds = host_seconds};
  }

  std::optional<double> read_clock() {
    clock_.queue_stop(stream_.get());
    wait_for_device();
    return clock_.hertz();
  }

  const TracedCall& work_;
  gpu::Stream stream_ = gpu::make_stream();
  CacheFlush flush_;
  ClockProbe clock_;
  std::array<CallsWork, most_calls_kept> calls_;
  std::size_t taken_ = 0;
};

std::vector<Safeguard> look_for_escaped_work(const TracedCall& work, Tracer& tracer) {
  work.before_sample();
  work.call();
  wait_for_device();
  CallsWork seen = tracer.take_finished();
  std::this_thread::sleep_for(wait_for_late_work);
  wait_for_device();
  const CallsWork late = tracer.take_finished();
  seen.insert(seen.end(), late.begin(), late.end());
  const int device = current_device();
  const auto elsewhere =
      std::ranges::find_if(seen, [&](const GpuWork& each) { return each.device != device; });
  return {safeguard("all work on the timed device", elsewhere == seen.end(),
                    fmt::format("it works on device {}, and device {} is timed",
                                elsewhere == seen.end() ? device : elsewhere->device, device)),
          safeguard("no work after the call", late.empty(),
                    fmt::format("{} ran after it had returned, as if from another thread",
                                late.empty() ? "" : late.front().name))};
}

Timed time_busy(const TracedCall& work, Tracer& tracer, double launch_seconds) {
  TracedSampler sampler(work);
  const auto sample = [&] {
    GpuSample busy = sampler.by_busy_time(tracer);
    busy.seconds += launch_seconds;
    return busy;
  };
  Timed timed = sample_on_gpu(sample, work.limits, work.wants_energy);
  timed.seconds.method = "busy time from CUPTI and one launch, cold L2";
  timed.trace = {timed.seconds.median - launch_seconds, 0, kernel_times(sampler.last_calls()),
                 copy_bytes(sampler.last_calls())};
  return timed;
}

// Events, which time a library, also see a launch begin and end. CUPTI does not, and would flatter
// a function beside it. This is the difference, on a short kernel.
double measure_launch_seconds() {
  constexpr std::int64_t bytes = 4 << 20;
  const gpu::Stream stream = gpu::make_stream();
  const gpu::DeviceBuffer<char> memory(bytes);
  const TracedCall read{[] {}, [&] { queue_read(memory.data(), bytes, stream.get()); },
                        launch_limits};
  read.call();
  try {
    const Timed by_events =
        time_on_gpu({stream.get(), read.before_sample, read.call, false, read.limits});
    Tracer tracer;
    return std::max(0.0, by_events.seconds.median - time_busy(read, tracer, 0).seconds.median);
  } catch (const WaitedBehindGate&) {
    return 0;  // With blocking launches no library can be timed either.
  }
}

}  // namespace

Timed time_by_tracing(const TracedCall& work) {
  Timed timed;
  std::optional<std::string> objection;
  std::vector<Safeguard> safeguards;  // They stand even if records are lost later.
  try {
    const double launch_seconds = measure_launch_seconds();
    Tracer tracer;
    safeguards = look_for_escaped_work(work, tracer);
    timed = time_busy(work, tracer, launch_seconds);
  } catch (const EnvironmentError& error) {
    objection = error.what();
  }
  timed.safeguards = safeguards;
  TracedSampler sampler(work);
  const auto sample = [&] { return sampler.by_wall_clock(); };
  if (timed.trace) {
    timed.trace->wall_seconds =
        sample_until_done(rough_limits, [&] { return sample().seconds; }).median;
    objection = why_busy_time_flatters(*timed.trace);
  }
  if (!objection) return timed;

  Timed by_wall = sample_on_gpu(sample, work.limits, work.wants_energy);
  by_wall.seconds.method = "host clock until the GPU is idle, cold L2";
  by_wall.safeguards = timed.safeguards;
  by_wall.notes = {"this is its wall time, as " + *objection};
  by_wall.trace = timed.trace;
  if (by_wall.trace) by_wall.trace->wall_seconds = by_wall.seconds.median;
  return by_wall;
}

std::optional<Trace> trace_one_call(const std::function<void()>& call, double seconds) {
  try {
    wait_for_device();
    Tracer tracer;
    call();
    wait_for_device();
    const std::array calls{tracer.take()};
    if (calls[0].empty()) return std::nullopt;
    return Trace{busy_seconds(calls[0]), seconds, kernel_times(calls), copy_bytes(calls)};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

bool launches_work(const std::function<void()>& call) {
  std::optional<Tracer> tracer;
  try {
    tracer.emplace();
  } catch (const EnvironmentError&) {
    call();
    return true;
  }
  call();
  wait_for_device();
  try {
    return !tracer->take().empty();
  } catch (const EnvironmentError&) {
    return true;
  }
}

}  // namespace reprise::harness
