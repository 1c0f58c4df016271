#include <algorithm>

#include "gpu/jit/by_hand.hpp"
#include "gpu/jit/map.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/workloads/jit/setup.hpp"
#include "reference/jit/unfused.hpp"

namespace reprise::harness::jit_adapter {
namespace {

using Timings = std::map<std::string, double>;

constexpr int start_samples = 5;
// Fewer than the driver queues, so that no launch waits for the GPU.
constexpr int queued_launches = 200;

struct Queueing : Runner {
  void run() override { queue(); }
  Timings timings() const override { return measured; }

  std::function<void()> queue;
  Timings measured;
};

template <class Call>
double seconds_of(const Call& call) {
  const Stopwatch clock;
  call();
  return clock.seconds();
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

Timings time_start(const Setup& setup) {
  std::map<std::string, std::vector<double>> samples;
  for (int sample = 0; sample < start_samples; ++sample) {
    const TemporaryFolder folder;
    gpu::KernelCache first(folder.path());
    gpu::KernelCache second(folder.path());
    for (const auto& [name, cache] :
         {std::pair("cold_compile_seconds", &first), std::pair("disk_hit_seconds", &second),
          std::pair("memory_hit_seconds", &second)}) {
      samples[name].push_back(seconds_of(
          [&, used = cache] { const gpu::Map map(*used, setup.program(), setup.sides()); }));
    }
  }
  Timings timings;
  for (const auto& [name, seconds] : samples) timings[name] = median(seconds);
  return timings;
}

double time_launch(const std::function<void()>& queue, cudaStream_t stream) {
  std::vector<double> samples(queued_launches);
  for (double& seconds : samples) seconds = seconds_of(queue);
  gpu::check(cudaStreamSynchronize(stream));
  return median(samples);
}

std::function<void()> queue_passes(const jit::Unfused& unfused, jit::Data data, void* result,
                                   void* scratch, const Bindings& bindings) {
  std::vector<void*> temporaries;
  for (const jit::Element element : unfused.temporaries) {
    temporaries.push_back(
        bindings.scratch(data.count() * unfused.passes[0].program.bytes_of(element)));
    data.arrays.push_back(temporaries.back());
  }
  gpu::KernelCache cache(gpu::KernelCache::usual_folder());
  std::vector<std::pair<gpu::Map, void*>> passes;
  passes.reserve(unfused.passes.size());
  for (const auto& [program, target] : unfused.passes)
    passes.emplace_back(gpu::Map(cache, program, data.sides),
                        target < 0 ? result : temporaries[target]);
  return [=, stream = bindings.stream] {
    for (const auto& [map, target] : passes) map(data, target, scratch, stream);
  };
}

}  // namespace

std::unique_ptr<Runner> set_up_gpu(const Setup& setup, const std::string& implementation,
                                   bool times_start, const Bindings& bindings) {
  const jit::Data data = setup.data(bindings.inputs);
  void* result = bindings.outputs.at("result").data;
  if (implementation == "cub") return set_up_cub(*setup.example(), data, result, bindings);

  void* scratch = bindings.scratch(gpu::Map::scratch_bytes);
  auto runner = std::make_unique<Queueing>();
  if (implementation == "cuda-c") {
    runner->queue = [=, example = *setup.example(), stream = bindings.stream] {
      gpu::run_by_hand(example, data, result, scratch, stream);
    };
  } else {
    runner->queue = queue_passes(
        implementation == "unfused" ? unfuse(setup.program()) : jit::Unfused{{{setup.program()}}},
        data, result, scratch, bindings);
  }
  if (times_start && implementation != "unfused") {
    if (implementation == "tuned") runner->measured = time_start(setup);
    runner->measured["launch_seconds"] = time_launch(runner->queue, bindings.stream);
  }
  return runner;
}

}  // namespace reprise::harness::jit_adapter
