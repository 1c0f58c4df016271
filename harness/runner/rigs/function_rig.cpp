#include "harness/core/arrays/hash.hpp"
#include "harness/core/device/device.hpp"
#include "harness/core/device/traced_timer.hpp"
#include "harness/core/measure/cpu_timer.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/runner/rigs/function_runner.hpp"
#include "harness/runner/rigs/rig.hpp"

namespace reprise::harness {
namespace {

class FunctionRig : public Rig {
 public:
  FunctionRig(Processor processor, const Plan& plan, const Arrays& inputs,
              const SamplingLimits& limits)
      : is_on_gpu_(processor == Processor::gpu),
        limits_(limits),
        host_inputs_(inputs),
        runner_(plan.set_up({views_of(inputs), {}, Units()})),
        function_(dynamic_cast<FunctionRunner&>(*runner_)),
        input_hash_(hash_arrays(function_.inputs())) {}

  Runner& runner() override { return function_; }
  // It compiles in its first call.
  double setup_seconds() const override { return 0; }

  void overwrite_inputs(const Arrays& inputs) override {
    function_.overwrite_inputs(host_inputs_ = inputs);
    input_hash_ = hash_arrays(function_.inputs());
  }
  void poison_outputs() override { function_.drop_results(); }
  void wait() override {
    if (is_on_gpu_) wait_for_device();
  }
  void queue_call() override { function_.call(); }
  Arrays outputs() override { return function_.loose_outputs(); }

  Timed time(bool wants_energy) override {
    const Call before = [this] { poison_outputs(); };
    if (!is_on_gpu_) return {time_on_host(call_, before, limits_)};
    return time_by_tracing({before, call_, limits_, wants_energy});
  }

  // With the framework's own copies, which a caller would use.
  double end_to_end_seconds(const Timing& resident, Staging& /*staging*/) override {
    if (!is_on_gpu_) return resident.median;
    const SamplingLimits few{.min_samples = 3, .min_seconds = 0, .wall_seconds = 0.25};
    return sample_until_done(few,
                             [this] {
                               const Stopwatch clock;
                               function_.overwrite_inputs(host_inputs_);
                               function_.run();
                               return clock.seconds();
                             })
        .median;
  }

  Energy energy(const Timing& resident) override {
    return is_on_gpu_ ? measure_gpu_energy(call_, resident) : measure_cpu_energy(call_, resident);
  }

  std::optional<std::int64_t> peak_memory_bytes() const override { return std::nullopt; }

  std::vector<Safeguard> inspect() override {
    return {safeguard("inputs unchanged", hash_arrays(function_.inputs()) == input_hash_,
                      "it wrote to its input")};
  }

 private:
  bool is_on_gpu_;
  SamplingLimits limits_;
  Arrays host_inputs_;
  std::unique_ptr<Runner> runner_;
  FunctionRunner& function_;
  std::string input_hash_;
  Call call_ = [this] { function_.call(); };
};

}  // namespace

std::unique_ptr<Rig> make_function_rig(Processor processor, const Plan& plan, const Arrays& inputs,
                                       const SamplingLimits& limits) {
  return std::make_unique<FunctionRig>(processor, plan, inputs, limits);
}

}  // namespace reprise::harness
