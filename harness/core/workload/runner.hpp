// One implementation of a workload, bound to its arrays and ready to run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "harness/core/arrays/array.hpp"

struct CUstream_st;

namespace reprise::harness {

// Which of a problem's independent units (matrices, paths, pixels) to compute or to judge.
class Units {
 public:
  explicit Units(std::int64_t all = 1) : count_(all) {}
  explicit Units(std::vector<std::int64_t> sample)
      : count_(std::ssize(sample)), sample_(std::move(sample)) {}

  std::int64_t size() const { return count_; }
  bool is_sample() const { return !sample_.empty(); }
  std::int64_t operator[](std::int64_t i) const { return sample_.empty() ? i : sample_[i]; }

 private:
  std::int64_t count_;
  std::vector<std::int64_t> sample_;
};

// The harness owns all of this memory: on the device for a GPU implementation, else on the host.
struct Bindings {
  Views inputs;
  Views outputs;
  // A serial implementation computes these alone, and leaves the rest of its outputs as they
  // are. The GPU is always given all units.
  Units units;
  CUstream_st* stream = nullptr;
  // Uninitialised memory that lasts as long as the runner. Call it during set-up only.
  std::function<void*(std::int64_t bytes)> scratch;
  // Between any two of the bound arrays and the host's memory. It waits for the stream.
  std::function<void(void* to, const void* from, std::int64_t bytes)> copy;

  template <class T>
  std::span<T> scratch_of(std::int64_t count) const {
    return {static_cast<T*>(scratch(count * sizeof(T))), static_cast<std::size_t>(count)};
  }
};

using Progress = std::function<void(double)>;

class Runner {
 public:
  virtual ~Runner() = default;

  // Computes all outputs from the inputs, which it leaves unchanged. This is what is timed, many
  // times over. On the GPU it only queues work on the bound stream.
  virtual void run() = 0;

  // The last run's work, where the plan could only estimate it: flips until convergence, say.
  // A serial runner that is given a sample of units and counts its work may do any typical part.
  virtual std::optional<double> work_done() const { return std::nullopt; }

  // For another program: what is known of its last run's time, `wall_seconds` at least.
  virtual std::map<std::string, double> timings() const { return {}; }

  // For another program: its last run's outputs whose length was not known, so that none was bound.
  virtual Arrays loose_outputs() const { return {}; }

  // A long run that is no Stepper may call this with the share that is done.
  Progress progress = [](double) {};
};

template <class Call>
std::unique_ptr<Runner> make_runner(Call call) {
  struct CallRunner : Runner {
    explicit CallRunner(Call&& bound) : call(std::move(bound)) {}
    void run() override { call(); }
    Call call;
  };
  return std::make_unique<CallRunner>(std::move(call));
}

// `call` reports its progress.
inline std::unique_ptr<Runner> make_reporting_runner(std::function<void(const Progress&)> call) {
  struct Reporting : Runner {
    void run() override { call(progress); }
    std::function<void(const Progress&)> call;
  };
  auto runner = std::make_unique<Reporting>();
  runner->call = std::move(call);
  return runner;
}

// `call` reports its progress, and returns the work that it did.
inline std::unique_ptr<Runner> make_counting_runner(std::function<double(const Progress&)> call) {
  struct CountingRunner : Runner {
    void run() override { work = call(progress); }
    std::optional<double> work_done() const override { return work; }
    std::function<double(const Progress&)> call;
    std::optional<double> work;
  };
  auto runner = std::make_unique<CountingRunner>();
  runner->call = std::move(call);
  return runner;
}

}  // namespace reprise::harness
