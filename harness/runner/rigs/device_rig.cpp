#include <fmt/format.h>
#include <nvtx3/nvtx3.hpp>

#include <algorithm>

#include "gpu/support/launch.hpp"
#include "gpu/support/resources.hpp"
#include "harness/core/device/device.hpp"
#include "harness/core/device/gpu_timer.hpp"
#include "harness/core/device/instruments.hpp"
#include "harness/core/measure/sampling.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/runner/rigs/rig.hpp"

namespace reprise::harness {
namespace {

using gpu::check;

constexpr std::size_t end_to_end_samples = 5;
constexpr double end_to_end_budget_seconds = 1;

// Poisoned device memory between two poisoned zones. A stray write shows in a zone, and a stray
// read brings NaN into the result.
class GuardedMemory {
 public:
  GuardedMemory(std::string name, std::int64_t bytes)
      : name_(std::move(name)), bytes_(bytes), buffer_(bytes + 2 * zone_bytes) {
    check(cudaMemset(buffer_.data(), poison_byte, buffer_.size()));
  }

  const std::string& name() const { return name_; }
  char* data() const { return buffer_.data() + zone_bytes; }
  std::int64_t bytes() const { return bytes_; }

  bool zones_intact() const { return is_poison(buffer_.data()) && is_poison(data() + bytes_); }

 private:
  static bool is_poison(const char* zone) {
    std::vector<unsigned char> copy(zone_bytes);
    check(cudaMemcpy(copy.data(), zone, zone_bytes, cudaMemcpyDeviceToHost));
    return std::ranges::count(copy, poison_byte) == zone_bytes;
  }

  std::string name_;
  std::int64_t bytes_;
  gpu::DeviceBuffer<char> buffer_;
};

using PageLocks = std::vector<std::unique_ptr<char, gpu::ReleaseWith<cudaHostUnregister>>>;

PageLocks lock_pages(const Arrays& arrays) {
  PageLocks locks;
  for (const auto& [name, array] : arrays) {
    if (array.bytes().empty()) continue;
    check(cudaHostRegister(array.data(), array.bytes().size(), cudaHostRegisterDefault));
    locks.emplace_back(array.data());
  }
  return locks;
}

std::int64_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<std::int64_t>(free);
}

std::size_t persisting_l2_bytes() {
  std::size_t bytes = 0;
  if (gpu::device_attribute(cudaDevAttrMaxPersistingL2CacheSize) > 0) {
    check(cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize));
  }
  return bytes;
}

class DeviceRig : public Rig {
 public:
  DeviceRig(const Plan& plan, const Arrays& inputs, const Units& units,
            const SamplingLimits& limits)
      : plan_(plan), limits_(limits), host_inputs_(inputs) {
    for (const auto& [name, array] : inputs) inputs_[name] = allocate_view(name, array.spec());
    for (const auto& [name, spec] : plan.outputs) outputs_[name] = allocate_view(name, spec);
    queue_upload();
    check(cudaDeviceSynchronize());
    input_fingerprints_ = fingerprint_inputs();

    const auto lend = [this](std::int64_t bytes) -> void* {
      return memory_.emplace_back("scratch", bytes).data();
    };
    const auto copy = [this](void* to, const void* from, std::int64_t bytes) {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()));
      check(cudaStreamSynchronize(stream_.get()));
    };
    const nvtx3::scoped_range range("set-up");
    const Stopwatch setup;
    runner_ = plan.set_up({inputs_, outputs_, units, stream_.get(), lend, copy});
    check(cudaDeviceSynchronize());
    setup_seconds_ = setup.seconds();
  }

  Runner& runner() override { return *runner_; }
  double setup_seconds() const override { return setup_seconds_; }

  void overwrite_inputs(const Arrays& inputs) override {
    host_inputs_ = inputs;
    queue_upload();
    wait();
    input_fingerprints_ = fingerprint_inputs();
  }

  void poison_outputs() override {
    for (const auto& [name, view] : outputs_) {
      check(cudaMemsetAsync(view.data, poison_byte, view.spec.bytes(), stream_.get()));
    }
  }

  void wait() override {
    gpu::check_launch();
    check(cudaDeviceSynchronize());
  }

  Arrays outputs() override {
    Arrays copies = allocate(plan_.outputs);
    queue_download(copies);
    wait();
    return copies;
  }

  Timed time() override {
    Timed timed = time_on_gpu({.stream = stream_.get(),
                               .before_sample = [this] { poison_outputs(); },
                               .call = [this] { runner_->run(); },
                               .synchronises = plan_.synchronises,
                               .limits = limits_});
    if (persisting_l2_bytes() > persisting_before_)
      timed.notes.emplace_back("it set aside persisting L2, which was emptied before each sample");
    return timed;
  }

  double end_to_end_seconds(const Timing& /*resident*/) override {
    const nvtx3::scoped_range range("end to end");
    const Arrays results = allocate(plan_.outputs);
    const PageLocks input_locks = lock_pages(host_inputs_);
    const PageLocks result_locks = lock_pages(results);
    std::vector<double> samples;
    const Stopwatch wall;
    do {
      const Stopwatch sample;
      queue_upload();
      runner_->run();
      queue_download(results);
      wait();
      samples.push_back(sample.seconds());
    } while (samples.size() < end_to_end_samples && wall.seconds() < end_to_end_budget_seconds);
    return median_of(samples);
  }

  Energy energy(const Timing& resident) override {
    return measure_gpu_energy([this] { runner_->run(); }, resident);
  }

  // The driver's figure takes in what a library allocated itself, but moves in steps of 2 MiB.
  std::optional<std::int64_t> peak_memory_bytes() const override {
    if (memory_of_others() != others_before_) return std::nullopt;
    std::int64_t lent = 0;
    for (const GuardedMemory& block : memory_) lent += block.bytes();
    return std::max(lent, free_before_ - free_device_bytes());
  }

  std::vector<Safeguard> inspect() override {
    const auto breached = std::ranges::find(memory_, false, &GuardedMemory::zones_intact);
    const bool intact = breached == memory_.end();
    return {safeguard("inputs unchanged", fingerprint_inputs() == input_fingerprints_,
                      "it wrote to its input"),
            safeguard("no write out of bounds", intact,
                      fmt::format("it wrote outside '{}'", intact ? "" : breached->name()))};
  }

 private:
  ArrayView allocate_view(const std::string& name, const ArraySpec& spec) {
    return {spec, memory_.emplace_back(name, spec.bytes()).data()};
  }

  void queue_upload() {
    for (const auto& [name, array] : host_inputs_) {
      check(cudaMemcpyAsync(inputs_.at(name).data, array.data(), array.bytes().size(),
                            cudaMemcpyHostToDevice, stream_.get()));
    }
  }

  void queue_download(const Arrays& destination) {
    for (const auto& [name, array] : destination) {
      check(cudaMemcpyAsync(array.data(), outputs_.at(name).data, array.bytes().size(),
                            cudaMemcpyDeviceToHost, stream_.get()));
    }
  }

  std::vector<std::uint64_t> fingerprint_inputs() const {
    std::vector<std::uint64_t> digests;
    digests.reserve(inputs_.size());
    for (const auto& [name, view] : inputs_) {
      digests.push_back(fingerprint(view.data, view.spec.bytes()));
    }
    return digests;
  }

  const Plan& plan_;
  SamplingLimits limits_;
  Arrays host_inputs_;
  gpu::Stream stream_ = gpu::make_stream();
  std::uint64_t others_before_ = memory_of_others();
  std::int64_t free_before_ = free_device_bytes();
  std::size_t persisting_before_ = persisting_l2_bytes();
  std::vector<GuardedMemory> memory_;
  Views inputs_;
  Views outputs_;
  std::vector<std::uint64_t> input_fingerprints_;
  std::unique_ptr<Runner> runner_;
  double setup_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Rig> make_device_rig(const Plan& plan, const Arrays& inputs, const Units& units,
                                     const SamplingLimits& limits) {
  return std::make_unique<DeviceRig>(plan, inputs, units, limits);
}

}  // namespace reprise::harness
